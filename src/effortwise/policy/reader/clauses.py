"""Just enough grammar to tell a command from a noun, and from its negation."""

from effortwise.policy.reader import words as w
from effortwise.policy.reader.verbs import DECIDING, LOOKING, REVIEW, VERBS

# A command or its negation stands after one of these, or after an adverb.
LEADS = w.JOINERS | w.FILLERS | w.NEGATORS | {".", "x", "to", "you", "me", "us", "lets", "should", "will"}


def rest_of_sentence(words: list[str], at: int, limit: int) -> list[str]:
    rest = words[at + 1 : at + 1 + limit]
    return rest[: rest.index(".")] if "." in rest else rest


def is_negated(words: list[str], at: int) -> bool:
    before = words[at - 1]
    if before in w.FILLERS:
        before = words[at - 2]
    if before == "to":  # "no need to verify", but not "do not forget to verify"
        need = words[at - 2] in ("need", "have", "try", "attempt", "job")
        return words[at - 2] == "not" or (need and not w.NEGATORS.isdisjoint(words[max(at - 4, 0) : at]))
    if before == "or" or (before == "," and words[at + 1] in (",", "or")):  # "never edit, judge or fix"
        for word in reversed(words[max(at - 9, 0) : at]):
            if word in (".", "but", "and", "then") or word in w.NEGATORS:
                return word in w.NEGATORS
    return before in w.NEGATORS


def is_command(words: list[str], at: int) -> bool:
    word, after = words[at], words[at + 1]
    start = at - 1
    while words[start] in w.FILLERS or words[start].endswith("ly"):
        start -= 1
    before = words[start]
    kind = VERBS[word].kind
    weighty = kind in DECIDING or kind == REVIEW
    if before == ".":
        if word not in w.ALSO_NOUNS or kind in LOOKING:
            return True
        if after in (".", "is", "of"):  # a field's name, as in "Scope: src"
            return kind == REVIEW
        return at == 1 or after not in w.THINGS
    if before == "to":
        lead = words[start - 1]
        if lead in w.ASSIGNING:
            return True
        # "I need to add X" is the parent's work, but "read it to decide" may well be this job's.
        if weighty:
            return lead not in w.NOT_A_PURPOSE and after in w.OBJECTS and word not in ("plan", "design")
        return word == "understand" or (kind in LOOKING and lead in ("need", "want"))
    if before == "or" and words[start - 2] in ("would", "can", "could", "may", "might"):
        return False  # "evidence that would prove or refute it"
    if before in w.JOINERS or before == "x":
        if word in w.ALSO_NOUNS:
            return after in w.OBJECTS or (weighty and after in (".", "for", "and"))
        return after not in w.THINGS or not weighty
    if before in ("you", "me", "us", "lets") or (before in ("should", "will") and words[start - 1] == "you"):
        return before != "you" or weighty or words[start - 1] in ("can", "could", "would", ".")
    # Anywhere else, "decide whether" can only be a verb.
    return weighty and after in ("whether", "if") and before not in ("that", "which", "they", "we")
