"""Reads the opening of a prompt. A verb counts only where it tells the agent to do something."""

from itertools import compress, count
from typing import NamedTuple

from effortwise.policy.reader import words as w
from effortwise.policy.reader.clauses import LEADS, rest_of_sentence
from effortwise.policy.reader.commands import read_verb
from effortwise.policy.reader.errands import COPY, RUN
from effortwise.policy.reader.questions import CUES, read_cue
from effortwise.policy.reader.text import OPENING, is_foreign, opening_words
from effortwise.policy.reader.verbs import (
    BUILD,
    CHECK,
    COLLECT,
    DECIDE,
    DECIDING,
    DOUBT,
    NAMES,
    REVIEW,
    STEP,
    STUDY,
    SWEEP,
    VERBS,
    VERIFY,
    Sign,
)

FOREIGN = Sign(DOUBT, "is not all in English")
_INTRODUCTIONS = frozenset({"are", "youre", "as", "role"})
_EARLY = 60  # words
WATCHED = frozenset(VERBS) | _INTRODUCTIONS | CUES
_SOUGHT = w.DEFECTS | w.SECURITY | w.FAILURES | w.PROPOSED | w.MERELY | {"over"}
_ROUTINE = frozenset(verb for verb, sign in VERBS.items() if sign.kind in (SWEEP, COLLECT, STEP)) - {"tell"}
_FINDING = (SWEEP, COLLECT, STUDY, REVIEW)
_NOTHING: frozenset[str] = frozenset()
_MARKS = w.ENGLISH | w.FOREIGN | _SOUGHT | w.TROUBLE | {"read-only"}
_UNDER_JUDGEMENT = (w.DEFECTS - {"issues"}) | w.FINDINGS | w.SECURITY | w.DISCRETION | {"claim", "claims"}
_SENTENCE_OPENERS = w.YES_NO - {"should", "would", "could"}


class Opening(NamedTuple):
    signs: tuple[Sign, ...] = ()  # in the prompt's order
    security: bool = False
    read_only: bool = False
    late: bool = False  # the first sign came after a long stretch that we could not read
    trouble: bool = False  # something is said to be going wrong
    plain: bool = False  # it runs, stores or lists what it is given, and asks for nothing more


def read_opening(prompt: str, reviews: bool = False) -> Opening:
    """`reviews` is for a reviewer with a verifier after it, which may go on to check its own findings."""
    words = opening_words(prompt)
    signs = _heading(words)
    present = _MARKS.intersection(words)
    # Once a job is known to search or to build, another step adds nothing, unless it may seek a fault.
    routine = _NOTHING
    cues = []
    late = False
    for at in compress(count(), map(WATCHED.__contains__, words)):
        word = words[at]
        if word in routine:
            continue
        before = words[at - 1]
        if word in CUES and (before == "." or word not in _SENTENCE_OPENERS):
            cues.append(at)
        if word in VERBS:
            late = late or (not signs and at > _EARLY)
            leads = before in LEADS or before[-2:] == "ly" or words[at + 1] in w.ASKING
            if leads and (sign := read_verb(words, at, signs)):
                if sign.kind in DECIDING and sign.word not in w.REVIEWING:
                    if not (reviews and signs and signs[0].kind in _FINDING and sign.word in w.SIFTING):
                        return Opening((sign,))
                    sign = Sign(REVIEW, "review")
                signs.append(sign)
                if not routine and sign.kind in (SWEEP, BUILD) and present.isdisjoint(_SOUGHT):
                    routine = _ROUTINE
        elif word in _INTRODUCTIONS:
            signs += _role(words, at)
    if cues and signs and signs[0].kind == BUILD:  # a builder's brief describes what is wrong
        cues = [at for at in cues if at < 3 and words[at] in w.PHRASES]
    signs += filter(None, [read_cue(words, at) for at in cues])
    if words[1] in w.QUESTIONS:
        signs.append(Sign(SWEEP if words[1] == "where" or words[2] in ("does", "files") else STUDY, words[1]))
    if is_foreign(words, present, prompt[: 2 * OPENING].isascii()):
        signs.append(FOREIGN)
    return Opening(
        tuple(signs),
        not present.isdisjoint(w.SECURITY),
        "read-only" in present,
        late,
        not present.isdisjoint(w.TROUBLE),
        bool(signs) and signs[0].kind == COLLECT and _is_plain(signs, words, prompt),
    )


def _is_plain(signs: list[Sign], words: list[str], prompt: str) -> bool:
    if any(sign.kind not in (COLLECT, STEP) and sign.word != "read" for sign in signs):
        return False
    if signs[0] == COPY:
        return True
    literal = w.LITERAL if signs[0] == RUN else w.ON_DISK
    # What to make of the result may be said past the opening.
    return len(prompt) < OPENING and not literal.isdisjoint(words) and _UNDER_JUDGEMENT.isdisjoint(words)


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
