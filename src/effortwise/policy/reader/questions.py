"""Spots a request for a judgement that uses no deciding verb: "is it safe?", "why does it hang?"."""

from effortwise.policy.reader import words as w

_CUES = w.QUALITIES | w.JUDGEMENTS | w.CAUSES | w.ASKING | {"should", "would", "think", "sense", "root"}


def asks_for_judgement(words: list[str], present: set[str]) -> bool:
    if _CUES.isdisjoint(present):
        return False
    return any(_judges(words, at) for at, word in enumerate(words) if word in _CUES)


def _judges(words: list[str], at: int) -> bool:
    word, before, after = words[at], words[at - 1], words[at + 1]
    if word in w.JUDGEMENTS:
        return after not in w.THINGS and before not in w.NEGATORS
    if word == "root":
        return after in ("cause", "causes")
    if word in ("should", "would"):
        return after in w.PEOPLE or (before in ("we", "i") and word == "should" and after != "know")
    if word in ("think", "sense"):
        return before in ("you", "make", "makes")
    earlier, later = _sentence(words, at)
    if word in w.CAUSES:
        return (word == "why" and _is_asked(earlier)) or not w.FAILURES.isdisjoint(earlier + later)
    if word in w.ASKING:
        return (word != "if" or bool(earlier)) and not w.PERFORMS.isdisjoint(later)
    if word in ("best", "better", "right") and after in ("way", "approach", "option", "fit", "choice", "one"):
        return True
    if word in ("wrong", "suspicious", "risky", "unsafe", "incorrect", "buggy", "exploitable", "vulnerable"):
        return True
    asked = not w.ASKING.isdisjoint(earlier) or _is_asked(earlier[:1] or ["."], w.YES_NO | w.QUESTIONS)
    return after in w.AFTER_A_QUALITY and asked and not w.COPULAS.isdisjoint(earlier)


def _is_asked(earlier: list[str], openers: frozenset[str] = frozenset({"out", "explain", "me"})) -> bool:
    return not earlier or earlier[-1] in openers


def _sentence(words: list[str], at: int) -> tuple[list[str], list[str]]:
    """The words of this sentence that stand near `at`, before and after it."""
    start = at
    while start > at - 16 and words[start - 1] != ".":
        start -= 1
    return words[start:at], words[at + 1 : min(words.index(".", at), at + 16)]
