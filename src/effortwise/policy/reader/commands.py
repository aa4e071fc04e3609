"""What one verb of a prompt asks for, going by its object and by the commands before it."""

from effortwise.policy.reader import words as w
from effortwise.policy.reader.clauses import is_command, is_negated, rest_of_sentence
from effortwise.policy.reader.errands import COPY, ERRAND_VERBS, read_errand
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
READING = Sign(SWEEP, "understand")
LOOKUP = Sign(SWEEP, "lookup")
_LATE = 40  # words
_WEIGHTY = w.DEFECTS | w.SECURITY | w.QUALITIES | w.PERFORMS | w.FAILURES | w.ALARMS


def read_verb(words: list[str], at: int, earlier: list[Sign]) -> Sign | None:
    sign = VERBS[words[at]]
    if words[at - 1] != "." and is_negated(words, at):
        if words[at - 1] in w.MERELY:
            return MORE_THAN_IT_SAYS
        # "Do not approve unless" still asks for a decision.
        conditional = sign.kind in DECIDING and not w.PROVISOS.isdisjoint(rest_of_sentence(words, at, 12))
        return sign if conditional else None
    if not (words[at - 1] == "." and sign.word not in w.ALSO_NOUNS) and not is_command(words, at):
        return None
    if sign.word in w.SELF_CHECKS and any(one.kind == BUILD for one in earlier):
        return None
    rest = rest_of_sentence(words, at, 14)
    if not earlier and sign.word in ERRAND_VERBS and (errand := read_errand(sign.word, rest)):
        return errand
    if sign.word in w.SPLITTING:
        return None if w.UNDERTAKINGS.isdisjoint(rest) else Sign(DECIDE, "plan")
    if sign.word in ("verify", "confirm", "validate") and at > _LATE and _checks_own_search(rest, earlier):
        return None
    if sign.kind in DECIDING:
        return None if earlier and _is_minor(sign.word, rest) else sign
    if sign.kind == REVIEW:
        return READING if sign.word == "review" and _is_reading(rest) else sign
    if sign.word in w.DELIVERING and _delivers_a_decision(sign.word, rest):
        return Sign(DECIDE, "conclude")
    if sign.kind == BUILD:
        return _changing(sign, rest, earlier)
    if sign.kind == WRITE:
        written = _writing(sign, rest, first=not earlier)
        return None if written and written.kind == BUILD and earlier[:1] == [COPY] else written
    if _seeks_defects(sign, rest) or (sign.word in w.INSPECTING and _inspects(rest)):
        return Sign(REVIEW, "defects")
    if sign.kind == CHECK:
        return _checking(sign, rest, first=not earlier)
    if sign.word in w.SUMMING_UP and not earlier and not w.FINDINGS.isdisjoint(rest[:4]):
        return Sign(DECIDE, "synthesize")
    if (sign.kind == STUDY or rest[:1] == ["into"]) and not w.FAILURES.isdisjoint(rest[:7]):
        return Sign(DECIDE, "diagnose")
    if sign.word in w.HEEDING and not w.INSTRUCTIONS.isdisjoint(rest[:4]):
        return None
    if sign.kind == STEP:
        return _step(sign, rest)
    return sign


def _is_minor(verb: str, rest: list[str]) -> bool:
    """Whether a deciding verb in a later step only tidies a result: "rank by relevance"."""
    if verb in ("formulate", "devise"):
        return "queries" in rest[:4]
    if verb in ("pick", "choose") and rest[:2] in (["the", "first"], ["the", "last"], ["the", "latest"]):
        return _WEIGHTY.isdisjoint(rest)
    if verb == "break":
        return "into" not in rest
    if verb in ("accept", "reject"):  # mostly what the code under study does
        return w.JUDGED.isdisjoint(rest[:3])
    if verb in ("verify", "confirm"):
        return not {"exists", "exist", "grep"}.isdisjoint(rest) and _WEIGHTY.isdisjoint(rest)
    return verb in w.SORTING and not w.SORT_KEYS.isdisjoint(rest[:5])


def _delivers_a_decision(verb: str, rest: list[str]) -> bool:
    """Whether the verb's object is a decision. "A plan" is the job's to make; "the plan" is there to read."""
    if verb in ("turn", "combine", "merge") and "into" in rest:
        return not w.CONCLUSIONS.isdisjoint(rest) or "prioritized" in rest
    if rest[:1] in (["a"], ["an"], ["your"]) and not w.DEVISED.isdisjoint(rest[1:3]):
        return True
    return not w.SETTLED.isdisjoint(rest[:3])


def _checks_own_search(rest: list[str], earlier: list[Sign]) -> bool:
    """As in a search's closing "verify dates against primary sources"."""
    searching = any(one.kind in (SWEEP, COLLECT) for one in earlier[:1])
    return searching and len(rest) > 2 and _WEIGHTY.isdisjoint(rest) and w.CLAIMS.isdisjoint(rest)


def _is_reading(rest: list[str]) -> bool:
    """As in "review the module to understand when it saves"."""
    return "understand" in rest and "and" not in rest and _WEIGHTY.isdisjoint(rest)


def _is_lookup(rest: list[str]) -> bool:
    """As in "check whether the library has a new release", which a search settles."""
    asks = rest[:1] in (["whether"], ["if"]) and not w.EXISTENCE.isdisjoint(rest)
    return (asks or rest[:1] in (["what"], ["which"], ["where"], ["how"])) and (
        _WEIGHTY.isdisjoint(rest) and w.CLAIMS.isdisjoint(rest)
    )


def _changing(sign: Sign, rest: list[str], earlier: list[Sign]) -> Sign | None:
    if (
        sign.word in w.REVISING
        and not w.CONCLUSIONS.isdisjoint(rest[:3])
        and w.ARTEFACTS.isdisjoint(rest[:4])
    ):
        return Sign(DECIDE, "plan")
    if sign.word == "apply" and not {"rubric", "criteria", "checklist", "judgement"}.isdisjoint(rest[:4]):
        return Sign(DECIDE, "judge")
    if sign.word in w.REVISING and rest[-2:] == ["the", "plan"] and rest[-3:-2] == ["to"]:
        return Sign(DECIDE, "plan")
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
    if first and not w.FINDINGS.isdisjoint(rest):
        return Sign(DECIDE, "synthesize")
    return sign if first else None


def _checking(sign: Sign, rest: list[str], first: bool) -> Sign | None:
    if first and sign.word == "check" and _is_lookup(rest):
        return LOOKUP
    if first and sign.word == "check" and "for" in rest[:4] and {"that", "whether", "if"}.isdisjoint(rest):
        return Sign(REVIEW, "check")
    claim = not {"that", "against", "claim", "claims"}.isdisjoint(rest[:1] if sign.word != "check" else rest)
    if first and not claim and (sign.word in w.WEAK or rest[:1] == ["out"] or "exists" in rest):
        return Sign(COLLECT, "list") if "exists" in rest and w.DEFECTS.isdisjoint(rest) else sign
    if first or (claim and sign.word != "ensure") or sign.word in ("reproduce", "correct"):
        return Sign(VERIFY, sign.word)
    if sign.word == "select" and w.SORT_KEYS.isdisjoint(rest[:4]):
        return MORE_THAN_IT_SAYS
    return None


def _step(sign: Sign, rest: list[str]) -> Sign:
    if "verbatim" in rest or ("exactly" in rest and "written" in rest):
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
