"""What one verb of a prompt asks for, going by its object and by the commands before it."""

from effortwise.policy.reader import words as w
from effortwise.policy.reader.clauses import is_command, is_negated, rest_of_sentence
from effortwise.policy.reader.verbs import (
    BUILD,
    CHECK,
    COLLECT,
    DECIDE,
    DECIDING,
    DOUBT,
    REVIEW,
    STEP,
    STUDY,
    SWEEP,
    VERBS,
    VERIFY,
    WRITE,
    Sign,
)

MORE_THAN_IT_SAYS = Sign(DOUBT, "asks for more than a search")


def read_verb(words: list[str], at: int, earlier: list[Sign]) -> Sign | None:
    sign = VERBS[words[at]]
    if words[at - 1] != "." and is_negated(words, at):
        if words[at - 1] in w.MERELY:
            return MORE_THAN_IT_SAYS
        # "Do not approve unless" still asks for a decision.
        conditional = sign.kind in DECIDING and not w.PROVISOS.isdisjoint(rest_of_sentence(words, at, 12))
        return sign if conditional else None
    if not is_command(words, at):
        return None
    if sign.word in w.SELF_CHECKS and any(one.kind == BUILD for one in earlier):
        return None
    rest = rest_of_sentence(words, at, 14)
    if sign.kind in DECIDING:
        return None if earlier and _is_minor(sign.word, rest) else sign
    if sign.kind == REVIEW:
        return sign
    if sign.kind == BUILD:
        return _changing(sign, rest, earlier)
    if sign.kind == WRITE:
        return _writing(sign, rest, first=not earlier)
    if _seeks_defects(sign, rest) or (sign.word in w.INSPECTING and _inspects(rest)):
        return Sign(REVIEW, "defects")
    if sign.kind == CHECK:
        return _checking(sign, rest, first=not earlier)
    if sign.word in w.SUMMING_UP and not earlier and not w.FINDINGS.isdisjoint(rest[:4]):
        return Sign(DECIDE, "synthesize")
    if (sign.kind == STUDY or rest[:1] == ["into"]) and not w.FAILURES.isdisjoint(rest[:7]):
        return Sign(DECIDE, "diagnose")
    if sign.kind == STEP:
        return _step(sign, rest)
    return sign


def _is_minor(verb: str, rest: list[str]) -> bool:
    """Whether a deciding verb in a later step only tidies a result: "rank by relevance"."""
    if verb == "break":
        return "into" not in rest
    if verb in ("accept", "reject"):  # mostly what the code under study does
        return w.JUDGED.isdisjoint(rest[:3])
    if verb in ("verify", "confirm"):
        return rest[-1:] in (["exists"], ["exist"]) and w.DEFECTS.isdisjoint(rest)
    return verb in w.SORTING and not w.SORT_KEYS.isdisjoint(rest[:4])


def _changing(sign: Sign, rest: list[str], earlier: list[Sign]) -> Sign | None:
    if (
        sign.word in w.REVISING
        and not w.CONCLUSIONS.isdisjoint(rest[:3])
        and w.ARTEFACTS.isdisjoint(rest[:4])
    ):
        return Sign(DECIDE, "plan")
    if sign.word == "apply" and not {"rubric", "criteria", "checklist", "judgement"}.isdisjoint(rest[:4]):
        return Sign(DECIDE, "judge")
    searching = any(one.kind in (SWEEP, COLLECT) for one in earlier[:1])
    return None if searching and sign.word not in w.EDITING and w.ARTEFACTS.isdisjoint(rest[:3]) else sign


def _inspects(rest: list[str]) -> bool:
    """Whether a look at something is a review of it: "look over the diff", "scan for leaked secrets"."""
    if "how" in rest[:2]:
        return False
    return rest[:1] == ["over"] or not (w.PROPOSED.isdisjoint(rest[:4]) and w.SECURITY.isdisjoint(rest))


def _seeks_defects(sign: Sign, rest: list[str]) -> bool:
    if w.DEFECTS.isdisjoint(rest) or "logs" in rest or "log" in rest:
        return False
    if sign.kind == COLLECT and sign.word not in ("list", "enumerate"):  # someone else found them
        return False
    if sign.word not in w.HUNTING or not w.QUESTIONS.isdisjoint(rest[:2]):
        # "Report the errors" repeats what a tool printed; "find how errors are handled" is a search.
        rest = [word for word in rest if word != "errors"]
    padded = ["", *rest, ""]
    return any(
        word in w.DEFECTS and before not in w.TRACKED and before != "dependency" and after not in w.THINGS
        for before, word, after in zip(padded, rest, padded[2:], strict=False)
    )


def _writing(sign: Sign, rest: list[str], first: bool) -> Sign | None:
    for word, after in zip(rest[:7], [*rest[1:], ""], strict=False):
        if word in w.LISTINGS:
            return Sign(COLLECT, "list")
        if word in w.CONCLUSIONS:
            # Most searches end with "write a summary".
            written_up = not first and word in ("summary", "report", "brief", "results", "sure")
            return None if written_up else Sign(DECIDE, word)
        if word in w.ARTEFACTS and after not in w.CONCLUSIONS:
            return Sign(BUILD, sign.word)
        if word in w.PREPOSITIONS:
            break
    return sign if first else None


def _checking(sign: Sign, rest: list[str], first: bool) -> Sign | None:
    claim = not {"that", "against", "claim", "claims"}.isdisjoint(rest[:1] if sign.word != "check" else rest)
    if first and not claim and (sign.word in w.WEAK or rest[:1] == ["out"] or "exists" in rest):
        return Sign(COLLECT, "list") if "exists" in rest and w.DEFECTS.isdisjoint(rest) else sign
    if first or (claim and sign.word != "ensure") or sign.word in ("reproduce", "correct"):
        return Sign(VERIFY, sign.word)
    if sign.word == "select" and w.SORT_KEYS.isdisjoint(rest[:4]):
        return MORE_THAN_IT_SAYS
    return None


def _step(sign: Sign, rest: list[str]) -> Sign:
    if "verbatim" in rest:
        return Sign(COLLECT, "verbatim")
    if sign.word == "use" and not {"websearch", "webfetch", "grep", "glob", "search"}.isdisjoint(rest[:3]):
        return Sign(SWEEP, "search")
    if sign.word in ("return", "report", "give", "show", "output") and not (
        w.LISTINGS.isdisjoint(rest[:4]) and w.OUTPUTS.isdisjoint(rest[:5])
    ):
        return Sign(COLLECT, "list")
    if sign.word == "tell" and rest[1:3] == ["how", "to"]:
        return Sign(DECIDE, "advise")
    if sign.word == "get":
        return Sign(COLLECT, "get")
    if sign.word == "read":
        return Sign(STUDY, "read")
    if sign.word in ("tell", "show", "report") and not {"where", "how", "what"}.isdisjoint(rest[:2]):
        return Sign(SWEEP, "find")
    return sign
