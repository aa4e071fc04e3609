"""Spots a request for a judgement that uses no deciding verb: "is it safe?", "do a review of"."""

from effortwise.policy.reader import words as w
from effortwise.policy.reader.clauses import rest_of_sentence
from effortwise.policy.reader.verbs import DECIDE, REVIEW, Sign

CUES = w.QUALITIES | w.JUDGEMENTS | w.CAUSES | w.ASKING | w.YES_NO | w.ALARMS
CUES |= w.EXAMINATIONS | set(w.PHRASES)
_AT_STAKE = w.PERFORMS | w.DEFECTS | w.SECURITY | w.FAILURES
_OPENERS = w.YES_NO | w.QUESTIONS
_REACH = 16  # words either side of a cue


def read_cue(words: list[str], at: int) -> Sign | None:
    """The sign, if any, that the word of CUES at this place gives."""
    if words[at] in w.EXAMINATIONS:
        return Sign(REVIEW, "review") if _names_a_review(words, at) else None
    if words[at] in w.ALARMS:
        return Sign(REVIEW, "defects")
    return Sign(DECIDE, "question") if _judges(words, at) else None


def _names_a_review(words: list[str], at: int) -> bool:
    """As in "do a thorough review of" and "this is an audit"."""
    ends = words[at + 1] in (".", ",", "of", "on", "for", "pass", "task", "request")
    if not ends:
        return False
    heading = at < 6 and words[at + 1] in ("of", "for") and w.ENGLISH.isdisjoint(words[:at])
    return heading or not w.ANNOUNCING.isdisjoint(_sentence(words, at)[0][-4:])


def _judges(words: list[str], at: int) -> bool:
    word, before, after = words[at], words[at - 1], words[at + 1]
    if word in ("pass", "true", "yes") and after == "or":  # a verdict, unless a tool gives it
        return words[at + 2] in ("fail", "false", "no") and "run" not in words[:at]
    if word in w.QUALITIES and after not in w.AFTER_A_QUALITY and after not in w.CHOICES:
        return False
    if after in w.PHRASES.get(word, ()):
        return True
    if word in w.YES_NO:
        return _is_open_question(words, at)
    if word in w.JUDGEMENTS:
        quoted = not {"extract", "count", "fetch", "official"}.isdisjoint(_sentence(words, at)[0])
        return not quoted and after not in w.THINGS and w.NEGATORS.isdisjoint(words[max(at - 3, 0) : at])
    if word in w.PHRASES:
        return False
    earlier, later = _sentence(words, at)
    if word in w.CAUSES:
        asked = word == "why" and (before == "." or before in w.INVITING)
        return asked or not w.FAILURES.isdisjoint(earlier + later)
    if word in w.ASKING:
        if word != "which" and before in w.INVITING and w.EXISTENCE.isdisjoint(later):
            return True
        if word == "which" and "to" in later[1:3] and before in w.INVITING:  # "tell me which one to use"
            return True
        condition = (before, word) in ((".", "if"), (",", "if"), (",", "which"))
        return not condition and not (_AT_STAKE if word == "whether" else w.PERFORMS).isdisjoint(later[:10])
    if word in ("best", "better", "right", "good", "bad") and after in w.CHOICES:
        return True
    asked = not (w.ASKING.isdisjoint(earlier) and _OPENERS.isdisjoint(earlier[:1]))
    return asked and after in w.AFTER_A_QUALITY and not w.COPULAS.isdisjoint(earlier)


def _is_open_question(words: list[str], at: int) -> bool:
    word, before, after = words[at], words[at - 1], words[at + 1]
    if word in ("should", "would") and (after in w.PEOPLE or before in ("we", "i")):
        return True
    return before == "." and after != "not" and not _AT_STAKE.isdisjoint(_sentence(words, at)[1])


def _sentence(words: list[str], at: int) -> tuple[list[str], list[str]]:
    """The words of this sentence that stand near `at`, before and after it."""
    earlier = words[max(at - _REACH, 0) : at]
    if "." in earlier:
        earlier = earlier[len(earlier) - earlier[::-1].index(".") :]
    return earlier, rest_of_sentence(words, at, _REACH)
