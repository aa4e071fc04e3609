"""Reads the short names that an author gives a job: its phase, label and agent type."""

from functools import lru_cache

from effortwise.policy.reader import words as w
from effortwise.policy.reader.opening import FOREIGN, WATCHED, read_opening
from effortwise.policy.reader.text import TITLE, has_foreign_letters, title_words
from effortwise.policy.reader.verbs import (
    BUILD,
    CHECK,
    COLLECT,
    DECIDE,
    LOOKING,
    NAMES,
    REVIEW,
    STEP,
    SWEEP,
    VERBS,
    VERIFY,
    WRITE,
    Sign,
)

Signs = tuple[Sign, ...]
_TELLING = w.FOREIGN | w.SECURITY | w.DEFECTS | w.CAUSES | w.QUALITIES | {"should"}
_NO_MERE_SUBJECT = WATCHED | _TELLING | w.LAST_WORDS | w.FAILURES | w.PROPOSED | w.FINDINGS | {"over"}
_MANAGERS_IN_NAME_ONLY = ("manager-develop", "manager-docs", "manager-git")  # matrix rows that produce


@lru_cache(maxsize=512)
def read_name(name: str) -> Signs:
    """A phase, or a label that is no sentence. Every word counts, wherever it stands."""
    if name.startswith("▸"):  # a child workflow's name, which says nothing of this job
        return ()
    return _every_word(name, title_words(name))


@lru_cache(maxsize=512)
def read_phase(phase: str) -> Signs:
    """A phase with an object, such as "Skim every report", is read as the sentence that it is."""
    words = phase[:TITLE].lower().split()
    is_sentence = len(words) > 2 and words[1] in w.OBJECTS and "and" not in words
    return (is_sentence and read_label(phase)) or read_name(phase)


@lru_cache(maxsize=512)
def read_agent(agent: str) -> Signs:
    """A plugin's name counts only where the agent's own says nothing."""
    own = agent.rpartition(":")[2]
    if own in _MANAGERS_IN_NAME_ONLY:
        return read_name(own.removeprefix("manager-"))
    return read_name(own) or read_name(agent)


@lru_cache(maxsize=512)
def read_label(label: str) -> Signs:
    """In "Find the review comments", what follows the verb is subject matter."""
    label = label[:TITLE].strip()
    first, _, rest = label.partition(" ")
    verb = VERBS.get(first.lower())
    if not rest or verb is None or (verb.kind not in (*LOOKING, BUILD, WRITE) and verb.word != "read"):
        return read_name(label)
    *before, last = words = rest.lower().split()
    if verb.kind == SWEEP and len(words) < 6 and _NO_MERE_SUBJECT.isdisjoint(words) and _is_bare(rest):
        return (verb,)
    if last in w.LAST_WORDS and verb.kind in LOOKING and "the" not in before:
        return read_name(label)
    return read_opening(label).signs


def _is_bare(text: str) -> bool:
    return text.isascii() and text.replace(" ", "").isalnum()


def _every_word(name: str, words: list[str]) -> Signs:
    known = [word for word in words if word in NAMES]
    if len(known) < 2 and _TELLING.isdisjoint(words) and name.isascii():  # most names
        return tuple([sign for word in known if (sign := _title_sign(word, words)).kind != STEP])
    if len(known) > 1 and _has_a_topic(words):
        known = [word for word in known if word not in w.TOPICS]
    signs = [_title_sign(word, words) for word in known]
    if has_foreign_letters(name[:TITLE]) or not w.FOREIGN.isdisjoint(words):
        signs.append(FOREIGN)
    if not any(sign.kind == BUILD for sign in signs):
        if not w.SECURITY.isdisjoint(words):
            signs.append(Sign(DECIDE, "security"))
        elif not w.DEFECTS.isdisjoint(words) and w.TRACKED.isdisjoint(words) and words[0] != "fetch":
            signs.append(Sign(REVIEW, "defects"))
    if not (w.CAUSES.isdisjoint(words) and w.QUALITIES.isdisjoint(words[-1:])) or "should" in words:
        signs.append(Sign(DECIDE, "question"))
    return tuple(sign for sign in signs if sign.kind != STEP)


def _has_a_topic(words: list[str]) -> bool:
    """Whether this is shaped like "read:plan", "spec-parser" or "Design review"."""
    if "and" in words or "then" in words:
        return False
    first, last = (_title_sign(word, words).kind if word in NAMES else None for word in (words[0], words[-1]))
    return (
        REVIEW in (first, last) or first in LOOKING or (last in LOOKING and words[-1].endswith(("er", "or")))
    )


def _title_sign(word: str, words: list[str]) -> Sign:
    sign = NAMES[word]
    if sign.word in w.DECIDING_TITLES:
        return Sign(DECIDE, sign.word)
    if sign.word == "test":  # the subject of "test-writer" and "run tests", the job of "Test"
        return Sign(CHECK if word == "tester" or words == ["test"] else STEP, "test")
    if sign.word == "merge" and any(NAMES[one].word.startswith("dedup") for one in words if one in NAMES):
        return Sign(COLLECT, "dedupe")
    if sign.word in w.WEAK:
        return Sign(CHECK, sign.word)
    if sign.kind == CHECK:
        return Sign(VERIFY if sign.word == "check" else DECIDE, sign.word)
    if sign.kind == WRITE and (sign.word == "build" or not w.ARTEFACTS.isdisjoint(words)):
        return Sign(BUILD, sign.word)
    if sign.word == "read":
        return Sign(SWEEP, "read")
    if sign.word in ("get", "load") and word == words[0]:
        return Sign(COLLECT, sign.word)
    if sign.word == "run" and not w.ARTEFACTS.isdisjoint(words):
        return Sign(COLLECT, "run")
    return sign
