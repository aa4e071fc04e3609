"""What a script's source says. Spans count bytes of its UTF-8 form."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

HOLE = "{x}"  # how a text shows a part that the source does not tell


class Span(NamedTuple):
    start: int
    end: int


@dataclass(frozen=True)
class Template:
    """Text with a hole between each two parts."""

    parts: tuple[str, ...]

    def __str__(self) -> str:
        return HOLE.join(self.parts)

    @property
    def literal(self) -> str | None:
        return self.parts[0] if len(self.parts) == 1 else None

    @cached_property
    def unspaced(self) -> tuple[str, ...]:
        return tuple("".join(part.split()) for part in self.parts)


ANY_TEXT = Template(("", ""))


class Setting(NamedTuple):
    """One option of a call."""

    state: Literal["absent", "literal", "unknown"]
    value: str | None = None  # of a literal
    span: Span | None = None  # of the value, where the object itself has it


ABSENT, UNKNOWN = Setting("absent"), Setting("unknown")


class Phase(NamedTuple):
    title: str
    line: int
    model: str | None = None  # a label, which routes nothing
    span: Span | None = None  # of its entry in meta.phases, an object or a string; None if meta lacks it
    model_span: Span | None = None
    last_property_end: int | None = None  # where a property can be added to the entry


class PhaseCall(NamedTuple):
    title: str | None  # None if it is computed
    line: int


@dataclass(frozen=True)
class Call:
    """One agent() call. The defaults describe a use of `agent` that cannot be followed."""

    line: int
    arguments_span: Span | None = None  # with the parentheses
    options_span: Span | None = None  # with the braces, if the options are written as an object
    last_property_end: int | None = None  # None if that object is empty
    editable: bool = False  # the options are left out, or an object with no spread or computed key
    prompt: Template = ANY_TEXT
    label: Template | None = ANY_TEXT  # None if it has none
    agent_type: Setting = UNKNOWN
    phase: str | None = None  # opts.phase, else the phase() in force; None if the source does not tell
    own_phase: bool = False  # it has opts.phase
    schema: Setting = UNKNOWN  # "literal" if it surely has one
    model: Setting = UNKNOWN
    effort: Setting = UNKNOWN

    @property
    def has_schema(self) -> bool:
        return self.schema.state == "literal"


class Child(NamedTuple):
    """The literal argument of a workflow() call: one of the two."""

    name: str | None = None
    script_path: str | None = None


@dataclass(frozen=True)
class Script:
    name: str | None
    phases: tuple[Phase, ...]
    calls: tuple[Call, ...]
    children: tuple[Child, ...]
    branch_phase_calls: tuple[PhaseCall, ...]  # phase() calls that run in parallel branches
    phase_can_race: bool

    @cached_property
    def titles(self) -> tuple[str, ...]:
        return tuple(phase.title for phase in self.phases)
