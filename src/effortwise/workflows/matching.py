"""What a script's source says of one running agent."""

from collections.abc import Iterable
from typing import NamedTuple

from effortwise.workflows.types import Call, Script, Template

PROMPT_CUT = 4000  # in UTF-16 units, as JavaScript counts
_SURELY_FROM_PROMPT = 20  # characters of the label that the host makes for a call with none


class Facts(NamedTuple):
    phase: str | None  # the one to trust
    has_schema: bool
    effort: str | None  # the script's own
    may_set_effort: bool
    possible_phases: tuple[str | None, ...]  # None among them is a phase that the source does not tell


def facts_for(
    script: Script, *, label: str | None, prompt: str | None, agent_type: str | None, phase: str | None = None
) -> Facts:
    """`phase` is the one that the host recorded, or None before that is known."""
    calls = candidates(script, label=label, prompt=prompt, agent_type=agent_type)
    if phase is not None:
        calls = [call for call in calls if not call.own_phase or call.phase in (None, phase)]
    own_phases = bool(calls) and all(call.own_phase and call.phase for call in calls)
    possible: tuple[str | None, ...]
    if phase is not None and (own_phases or not script.phase_can_race):
        possible = (phase,)
    else:
        possible = tuple(dict.fromkeys(call.phase for call in calls)) or (None,)
    return Facts(
        phase=_shared(possible),
        has_schema=bool(calls) and all(call.has_schema for call in calls),
        effort=_shared(call.effort.value for call in calls),
        may_set_effort=not calls or any(call.effort.state != "absent" for call in calls),
        possible_phases=possible,
    )


def candidates(
    script: Script, *, label: str | None, prompt: str | None, agent_type: str | None
) -> list[Call]:
    """The calls that can have started this agent. White space is ignored, as the host tidies it."""
    prompt = prompt or ""
    is_cut = not prompt or len(prompt.encode("utf-16-le", "surrogatepass")) >= 2 * PROMPT_CUT
    said = _unspaced(prompt[:-1] if is_cut else prompt)  # the cut may have split a character
    named = _unspaced(label or "")
    return [
        call
        for call in script.calls
        if (not agent_type or call.agent_type.value in (None, agent_type))
        and (not named or _gives_label(call, named, said))
        and (_fits_opening(call.prompt, said) if is_cut else _fits(call.prompt, said))
    ]


def _gives_label(call: Call, label: str, prompt: str) -> bool:
    if call.label and _fits(call.label, label):
        return True
    may_have_none = not call.label or not any(call.label.unspaced)
    return may_have_none and (not prompt or prompt.startswith(label[:_SURELY_FROM_PROMPT]))


def _fits(template: Template, text: str) -> bool:
    if len(template.parts) == 1:
        return text == template.unspaced[0]
    first, *middle, last = template.unspaced
    position, end = len(first), len(text) - len(last)
    if position > end or not text.startswith(first) or not text.endswith(last):
        return False
    for part in middle:  # the earliest place leaves most room for the rest, so none is tried twice
        if (found := text.find(part, position, end)) < 0:
            return False
        position = found + len(part)
    return True


def _fits_opening(template: Template, text: str) -> bool:
    """The first hole may hold all the rest of a text that was cut."""
    first = template.unspaced[0]
    return first.startswith(text) or (len(template.parts) > 1 and text.startswith(first))


def _unspaced(text: str) -> str:
    return "".join(text.split())


def _shared(values: Iterable[str | None]) -> str | None:
    different = set(values)
    return different.pop() if len(different) == 1 else None
