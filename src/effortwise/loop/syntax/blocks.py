"""The `git:`, `observe:` and `sandbox:` blocks."""

from dataclasses import replace
from typing import Any

from effortwise.loop.program import Sandbox
from effortwise.loop.syntax.outline import Statement, claim, match, quoted, split, unquoted

_GIT: dict[str, tuple[str, object, str]] = {
    "work in place": ("place", "here", "works in your own tree"),
    'work on (?:a |the )?branch(?: "([^"]+)")?': ("place", "branch", "works on a branch"),
    'work in (?:a |the )?worktree(?: "([^"]+)")?': ("place", "worktree", "works in a worktree"),
    "commit when (?:done|the goal is met)": ("commit", "done", "commits when the goal is met"),
    "commit each cycle": ("commit", "cycle", "commits after each cycle"),
    "commit each story": ("commit", "story", "commits after each finished stage"),
    "commit never|do not commit": ("commit", "never", "commits nothing"),
    "push(?: when done)?": ("push", True, "pushes when the goal is met"),
    "do not push": ("push", False, "pushes nothing"),
    "open a (?:pull request|pr)": ("pull_request", True, "opens a pull request"),
}
_GIT_FORMS = (
    *("work on a branch", "commit when done", "push when done", "open a pull request", "work in place"),
    *("work in a worktree", "commit each cycle", "commit each story", "do not commit", "do not push"),
)
_OBSERVE_FORMS = ('stop and warn if cost exceeds "$5"', "meter tokens and cost", "trace every cycle")
_SANDBOX_FORMS = ("no network access", 'allow egress to "HOST" only', "cap time at 10m", "cannot reach X")
_AMOUNT = r"[0-9]{1,9}(?:\.[0-9]+)?|[0-9]{1,3}(?:,[0-9]{3}){1,2}(?:\.[0-9]+)?|\.[0-9]+"
_DOLLARS = rf"(?:US)?\$?\s*+({_AMOUNT})\s*+(?:USD|dollars?|\$)?"


def read_git(block: Statement, taken: dict[str, Statement]) -> dict[str, Any]:
    """The fields of a Git that the block names."""
    fields: dict[str, Any] = {}
    block.note = "sets what git does"
    for line in block.body(_GIT_FORMS[0]):
        found, form = next(((found, form) for form in _GIT if (found := line.match(form))), (None, ""))
        if found is None:
            raise line.unknown("a line of `git:`", _GIT_FORMS)
        key, fields[key], line.note = _GIT[form]
        claim(taken, f"git {key}", line)
        if key == "place":
            fields["name"] = found[1] if found.lastindex else None
            if (fields["name"] or "").startswith("-"):
                raise line.error("git would read this name as an option. Remove its leading dash.")
    return fields


def read_observe(block: Statement, taken: dict[str, Statement]) -> dict[str, Any]:
    """The fields of a Program that the block names."""
    fields: dict[str, Any] = {}
    block.note = "sets the meter and the cap"
    for line in block.body(_OBSERVE_FORMS[0]):
        if line.match("trace(?: (?:every|each) cycle)?"):
            line.note = "each cycle is always shown"
        elif line.match("meter (?:tokens|cost)(?: and (?:tokens|cost))?"):
            line.note = "tokens and cost are always metered"
        elif found := line.match("stop (?:and warn )?if (?:the )?cost exceeds (.+)"):
            fields["max_cost"] = _dollars(line, unquoted(found[1]).strip())
            line.protect(f"caps the cost at ${fields['max_cost']:g}")
            claim(taken, "cap", line)
        else:
            raise line.unknown("a line of `observe:`", _OBSERVE_FORMS)
    return fields


def _dollars(line: Statement, text: str) -> float:
    found = match(_DOLLARS, text)
    if not found or not (amount := float(found[1].replace(",", ""))):
        raise line.error(f'{quoted(text)} is not an amount of US dollars above zero. Write one like "$2.50".')
    return amount


def read_sandbox(block: Statement) -> Sandbox:
    no_network, egress, caps, unreachable = False, list[str](), [], []
    for line in block.body(_SANDBOX_FORMS[0]):
        if line.match("no network(?: access)?"):
            no_network = True
        elif found := line.match('allow egress to (".*")(?: only)?'):
            egress += _hosts(line, found[1])
        elif line.match("cap .+"):
            caps.append((line.number, line.text))
        elif line.match("cannot reach .+"):
            unreachable.append((line.number, line.text))
        else:
            raise line.unknown("a line of `sandbox:`", _SANDBOX_FORMS)
        line.protect("enforced, or the run is refused")
    block.protect("enforced, or the run is refused")
    return Sandbox(no_network, tuple(dict.fromkeys(egress)), tuple(caps), tuple(unreachable), block.number)


def _hosts(line: Statement, text: str) -> list[str]:
    hosts = [unquoted(host).lower() for host in split(text, r",|\band\b")]
    for host in hosts:
        if not match(r"[\w*.:\[\]-]+", host):
            raise line.error(f'{quoted(host)} is not a host. Quote each name by itself, like "example.org".')
    return hosts


def stricter(wider: Sandbox | None, nearer: Sandbox | None) -> Sandbox | None:
    """Both sandboxes at once: a nearer scope cannot lift what a wider one forbids."""
    if wider is None or nearer is None:
        return wider or nearer
    lists = [box.egress for box in (wider, nearer) if box.no_network or box.egress]
    egress = tuple(host for host in lists[0] if host in lists[-1]) if lists else ()
    return replace(
        nearer,
        no_network=wider.no_network or nearer.no_network or (bool(lists) and not egress),
        egress=egress,
        caps=tuple(dict.fromkeys(wider.caps + nearer.caps)),
        unreachable=tuple(dict.fromkeys(wider.unreachable + nearer.unreachable)),
    )
