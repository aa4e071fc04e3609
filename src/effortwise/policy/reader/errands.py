"""Spots an errand: a job that runs a given command or stores a given text, and adds nothing of its own."""

from effortwise.policy.reader import words as w
from effortwise.policy.reader.verbs import COLLECT, Sign

RUN = Sign(COLLECT, "run")
COPY = Sign(COLLECT, "copy")
ERRAND_VERBS = frozenset({"run", "execute", "write", "append", "save", "persist", "create", "use"})
_HEAD = 200  # characters


def may_be_errand(prompt: str) -> bool:
    """A quick test that spares most deciders the reading of their prompt."""
    return not ERRAND_VERBS.isdisjoint(prompt[:_HEAD].lower().replace(":", " ").split())


def read_errand(verb: str, rest: list[str]) -> Sign | None:
    """The errand, if any, that a prompt's first command gives."""
    if verb in ("run", "execute"):
        given = not rest or rest[0] == "x" or not w.COMMANDS.isdisjoint(rest[:4])
        return RUN if given else None
    if verb == "use" and "write" not in rest[:2]:  # only "use the Write tool"
        return None
    exact = "exactly" in rest or "exact" in rest
    if "verbatim" in rest or (exact and not {"given", "content", "contents"}.isdisjoint(rest)):
        return COPY
    if "as" in rest[:6]:  # "write this text up as a report"
        return None
    pointed = not {"following", "this", "exact"}.isdisjoint(rest[:2])
    return COPY if pointed and verb != "use" and not w.CONTENTS.isdisjoint(rest[1:4]) else None
