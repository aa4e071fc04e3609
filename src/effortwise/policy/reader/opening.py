"""Reads the opening of a prompt. A verb counts only where it tells the agent to do something."""

from typing import NamedTuple

from effortwise.policy.reader import words as w
from effortwise.policy.reader.clauses import LEADS, is_command, is_negated, rest_of_sentence
from effortwise.policy.reader.questions import CUES, read_cue
from effortwise.policy.reader.text import OPENING, is_foreign, opening_words
from effortwise.policy.reader.verbs import (
    BUILD,
    CHECK,
    COLLECT,
    DECIDE,
    DECIDING,
    NAMES,
    REVIEW,
    STEP,
    STUDY,
    SWEEP,
    VERBS,
    VERIFY,
    WRITE,
    Sign,
)

DOUBT = "doubt"
FOREIGN = Sign(DOUBT, "is not all in English")
MORE_THAN_IT_SAYS = Sign(DOUBT, "asks for more than a search")
_INTRODUCTIONS = frozenset({"are", "youre", "as", "role"})
_EARLY = 60  # words
_WATCHED = frozenset(VERBS) | _INTRODUCTIONS | CUES
_SENTENCE_OPENERS = w.YES_NO - {"should", "would"}


class Opening(NamedTuple):
    signs: tuple[Sign, ...] = ()  # in the prompt's order
    security: bool = False
    read_only: bool = False
    late: bool = False  # the first sign came after a long stretch that we could not read


def read_opening(prompt: str) -> Opening:
    words = opening_words(prompt)
    signs = _heading(words)
    cues = []
    late = False
    for at in [at for at, word in enumerate(words) if word in _WATCHED]:
        word, before = words[at], words[at - 1]
        if word in CUES and (before == "." or word not in _SENTENCE_OPENERS):
            cues.append(at)
        if word in VERBS:
            late = late or (not signs and at > _EARLY)
            leads = before in LEADS or before[-2:] == "ly" or words[at + 1] in w.ASKING
            if leads and (sign := _verb(words, at, signs)):
                if sign.kind in DECIDING and sign.word not in w.REVIEWING:
                    return Opening((sign,))
                signs.append(sign)
        elif word in _INTRODUCTIONS:
            signs += _role(words, at)
    if not signs or signs[0].kind != BUILD:  # a builder's brief describes what is wrong
        signs += filter(None, [read_cue(words, at) for at in cues])
    if words[1] in w.QUESTIONS:
        signs.append(Sign(SWEEP if words[1] == "where" else STUDY, words[1]))
    present = set(words)
    if is_foreign(present, prompt[: 2 * OPENING].isascii()):
        signs.append(FOREIGN)
    return Opening(tuple(signs), not present.isdisjoint(w.SECURITY), "read-only" in present, late)


def _heading(words: list[str]) -> list[Sign]:
    """A first line with no verb in front, such as "Code review request"."""
    start = 0
    while start < len(words) - 1 and words[start + 1] == ".":
        start += 1
    line = rest_of_sentence(words, start, 7)
    if not 0 < len(line) < 7 or line[0] in VERBS or not w.ENGLISH.isdisjoint(line) or line[-1] in w.THINGS:
        return []
    signs = [NAMES[word] for word in line if word in NAMES and word not in w.TOPICS and word != "scope"]
    return [sign for sign in signs if sign.kind in (VERIFY, DECIDE, REVIEW)]


def _role(words: list[str], at: int) -> list[Sign]:
    """The signs in "You are a sceptical reviewer", "You are implementing" or "Act as the judge"."""
    word, before = words[at], words[at - 1]
    if (word == "are" and before != "you") or (word == "as" and before not in (".", "act", "acting")):
        return []
    if word == "role":
        at += words[at + 1] == "."
    signs = []
    for name in rest_of_sentence(words, at, 9):
        if name in w.PREPOSITIONS or name in w.NEGATORS or name == "given":
            break
        sign = NAMES.get(name) or NAMES.get(name.rpartition("-")[2])
        if sign is None or sign.kind == STEP or sign.word in ("expert", "engineer", "test"):
            continue
        signs.append(Sign(VERIFY, sign.word) if sign.kind == CHECK else sign)
        if name.endswith("ing"):
            break
    return signs


def _verb(words: list[str], at: int, earlier: list[Sign]) -> Sign | None:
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
    if sign.kind == STUDY and not w.FAILURES.isdisjoint(rest[:7]):
        return Sign(DECIDE, "diagnose")
    if sign.kind == STEP:
        return _step(sign, rest)
    return sign


def _is_minor(verb: str, rest: list[str]) -> bool:
    """Whether a deciding verb in a later step only tidies a result: "rank by relevance"."""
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
    return rest[:1] == ["over"] or not (w.PROPOSED.isdisjoint(rest[:4]) and w.SECURITY.isdisjoint(rest))


def _seeks_defects(sign: Sign, rest: list[str]) -> bool:
    if w.DEFECTS.isdisjoint(rest) or "logs" in rest or "log" in rest:
        return False
    if sign.kind == COLLECT and sign.word not in ("list", "enumerate"):  # someone else found them
        return False
    if sign.word not in w.HUNTING:  # "report the errors" repeats what a tool printed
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
            written_up = not first and word in ("summary", "report", "brief", "sure")
            return None if written_up else Sign(DECIDE, word)
        if word in w.ARTEFACTS and after not in w.CONCLUSIONS:
            return Sign(BUILD, sign.word)
        if word in w.PREPOSITIONS:
            break
    return sign if first else None


def _checking(sign: Sign, rest: list[str], first: bool) -> Sign | None:
    claim = not {"that", "against", "claim", "claims"}.isdisjoint(rest[:1] if sign.word != "check" else rest)
    if first and not claim and (sign.word in w.WEAK or rest[:1] == ["out"] or "exists" in rest):
        return sign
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
    if sign.word in ("return", "report", "give", "show", "get", "output") and not (
        w.LISTINGS.isdisjoint(rest[:4]) and w.OUTPUTS.isdisjoint(rest[:5])
    ):
        return Sign(COLLECT, "list")
    if sign.word == "read":
        return Sign(STUDY, "read")
    if sign.word in ("tell", "show", "report") and not {"where", "how", "what"}.isdisjoint(rest[:2]):
        return Sign(SWEEP, "find")
    return sign
