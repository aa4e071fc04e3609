"""A job as a person or a program describes it, made into the Job that a session would see."""

import json
from typing import Annotated

import msgspec

from effortwise.hosts.claude_code.agent_files import DEFAULT_AGENT, WORKFLOW_AGENT
from effortwise.hosts.claude_code.context import HostContext
from effortwise.policy.glm import BACKENDS
from effortwise.policy.types import Job
from effortwise.policy.vocabulary import EFFORTS, INHERIT, PRESSURES
from effortwise.support.errors import InputError, suggestion
from effortwise.support.text import printable

KINDS = ("agent", "workflow")


class AskedJob(msgspec.Struct, gc=False):
    """The input of `effortwise decide`. Null is the same as absent, and other keys are ignored."""

    kind: str | None = None
    agent: str | None = None
    label: str | None = None
    phase: str | None = None
    phases: list[str | None] | None = None
    has_schema: bool | None = None
    prompt: str | None = None
    model: str | None = None
    effort: str | None = None
    purpose: str | None = None
    fork: bool | None = None
    session_model: str | None = None
    session_effort: str | None = None
    budget_left: Annotated[float, msgspec.Meta(ge=0, le=1)] | None = None
    pressure: str | None = None
    backend: str | None = None


_DECODER = msgspec.json.Decoder(AskedJob)


def parse(line: bytes) -> AskedJob:
    try:
        try:
            return _DECODER.decode(line)
        except msgspec.ValidationError:
            raise
        except msgspec.DecodeError:
            # JavaScript that cuts a prompt short can leave half an emoji: valid JSON, which msgspec refuses.
            whole = json.dumps(json.loads(line.decode()), ensure_ascii=False)
            return _DECODER.decode(whole.encode(errors="replace"))
    except RecursionError:
        raise InputError("nested too deeply. A job is one flat JSON object.") from None
    except json.JSONDecodeError as error:
        cause = f"not valid JSON at column {error.pos + 1}: {error.msg}"
        raise InputError(f"{cause}. Give one whole job on each line.") from None
    except UnicodeDecodeError:
        raise InputError("not UTF-8 text. Send it as UTF-8.") from None
    except (msgspec.DecodeError, ValueError) as error:
        raise InputError(f"not a job: {error}. See `effortwise decide --help`.") from None


def as_job(asked: AskedJob, host: HostContext) -> Job:
    phases = tuple(filter(None, asked.phases or ()))
    in_workflow = asked.phase or phases or asked.has_schema
    kind = _one_of(asked.kind, "kind", KINDS) or ("workflow" if in_workflow else "agent")
    agent = (asked.agent or "").strip() or (WORKFLOW_AGENT if kind == "workflow" else DEFAULT_AGENT)
    job = Job(
        kind=kind,
        agent=host.agent_name(agent),
        label=asked.label,
        phase=asked.phase,
        phases=phases,
        has_schema=bool(asked.has_schema),
        prompt=asked.prompt,
        model=_word(asked.model),
        effort=_one_of(asked.effort, "effort", (*EFFORTS, INHERIT)),
        purpose=_word(asked.purpose),
        fork=bool(asked.fork),
        session_model=_word(asked.session_model),
        session_effort=_one_of(asked.session_effort, "session_effort", EFFORTS),
        budget_left=asked.budget_left,
        pressure=_one_of(asked.pressure, "pressure", PRESSURES) or "none",
        backend=_one_of(asked.backend, "backend", BACKENDS),
    )
    return host.enrich(job)


def _word(written: str | None) -> str | None:
    return (written or "").strip().lower() or None


def _one_of(written: str | None, field: str, choices: tuple[str, ...]) -> str | None:
    word = _word(written) if written else None
    if word is None or word in choices:
        return word
    raise InputError(f'{field}: "{printable(word, 60)}" is not known. {suggestion(word, choices)}')
