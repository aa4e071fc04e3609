"""One bug fix and a workflow, rehearsed with the real client: without the policy, and with it."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date
from typing import Any, NamedTuple

from effortwise.app.demo_story import JOBS, PHASES, SESSION, TASK, DemoJob, prepare
from effortwise.hosts.claude_code.install import install
from effortwise.hosts.claude_code.rehearsal.api import ScriptedApi
from effortwise.hosts.claude_code.rehearsal.request import Request, marked
from effortwise.hosts.claude_code.rehearsal.sandbox import Sandbox
from effortwise.policy.decision import decide
from effortwise.policy.types import Decision, Job, Policy
from effortwise.policy.vocabulary import Pair, family
from effortwise.pricing.prices import Prices, Tokens


class Row(NamedTuple):
    """One subagent: what decide() says, and the requests that reached the API in each rehearsal."""

    job: DemoJob
    decision: Decision
    without_policy: list[Request]
    with_policy: list[Request]

    @property
    def expected(self) -> Pair:
        return Pair(self.decision.model or SESSION.model, self.decision.effort or SESSION.effort)

    @property
    def ok(self) -> bool:
        return bool(self.without_policy) and arrived(self.with_policy) == [self.expected]

    @property
    def changed(self) -> bool:
        return arrived(self.with_policy) != arrived(self.without_policy)

    def as_dict(self) -> dict[str, Any]:
        return {
            "job": self.job.label,
            "agent": self.job.agent,
            "phase": self.job.phase,
            "copies": self.job.copies,
            "without": [_request_dict(request) for request in self.without_policy],
            "with": [_request_dict(request) for request in self.with_policy],
            "expected": self.expected._asdict(),
            "decision": self.decision.as_dict(),
            "ok": self.ok,
        }


def arrived(requests: list[Request]) -> list[Pair]:
    """The different pairs among an agent's requests: one, if all is well."""
    return list(dict.fromkeys(Pair(family(request.model), request.effort) for request in requests))


def scripted_dollars(rows: list[Row]) -> tuple[float, float] | None:
    """The jobs' scripted tokens at API prices, without the policy and with it. None if a model has no price."""
    prices, today = Prices(), date.today().isoformat()
    totals = [0.0, 0.0]
    for row in rows:
        for side, requests in enumerate((row.without_policy, row.with_policy)):
            for model, usage in ((request.model, request.usage) for request in requests if request.usage):
                if (cost := prices.cost(model, Tokens(**usage._asdict()), today)) is None:
                    return None
                totals[side] += cost
    return totals[0], totals[1]


def run_demo() -> list[Row]:
    with ThreadPoolExecutor() as pool:
        plain, routed = pool.map(rehearse, (False, True))
    return [Row(job, _decision(job), plain.sent(job.marker), routed.sent(job.marker)) for job in JOBS]


def rehearse(with_policy: bool) -> ScriptedApi:
    with ScriptedApi() as api, Sandbox(api) as sandbox:
        api.script = prepare(sandbox)
        if with_policy:
            install(str(sandbox.config_dir), str(sandbox.root / "plugin"))
        pair = (f"--model={SESSION.model}", f"--effort={SESSION.effort}")
        sandbox.run(marked(TASK, "main"), *pair, "--permission-mode=acceptEdits", "--allowedTools=Workflow")
    return api


def _decision(job: DemoJob) -> Decision:
    """The sandbox has no policy file, so the defaults are in force there."""
    spawn = Job(
        kind="workflow" if job.phase else "agent",
        phase=job.phase,
        phases=PHASES if job.phase else (),
        agent=job.agent,
        label=job.label,
        prompt=marked(job.prompt, job.marker),
        session_model=SESSION.model,
        session_effort=SESSION.effort,
        pinned_model=job.pin.model,
        pinned_effort=job.pin.effort,
    )
    return decide(spawn, Policy())


def _request_dict(request: Request) -> dict[str, Any]:
    usage = request.usage._asdict() if request.usage else None
    return {"model": request.model, "effort": request.effort, "scripted_tokens": usage}
