"""The subagents in a history, as the jobs that decide() would have seen."""

import os
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from effortwise.app import decision_log
from effortwise.app.audit.priced import Priced, cost
from effortwise.config.layers import Config, load
from effortwise.hosts.claude_code.agent_files import BUILT_IN_AGENTS
from effortwise.hosts.claude_code.changes import inherited_model
from effortwise.hosts.claude_code.context import HostContext
from effortwise.hosts.codex.context import CodexContext
from effortwise.ledger.types import Thread
from effortwise.policy.decision import decide
from effortwise.policy.types import Decision, Job, Policy, Reading
from effortwise.policy.vocabulary import Pair, family, same_model
from effortwise.pricing.prices import Prices
from effortwise.support.errors import InputError
from effortwise.support.files import stamp


class PastJob(NamedTuple):
    thread: Thread
    rows: list[Priced]  # its own calls, oldest first
    first: Pair  # what it began on
    job: Job
    logged: decision_log.Entry | None  # what the plugin decided at the time
    decisions: dict[str, Decision]  # by profile, under its project's policy as it is now
    policy: Policy  # the one in force there
    changes: dict[str | None, float]  # what `change_on` has worked out
    file_is_newer: bool  # its agent file was saved after it ran, so a pin there may be new
    codex: CodexContext | None = None  # for a job of that host

    @property
    def name(self) -> str:
        return self.thread.agent or "unknown"

    @property
    def decision(self) -> Decision:
        return self.decisions[self.policy.profile]

    @property
    def usd(self) -> float:
        return sum(row.usd or 0 for row in self.rows)

    def change_on(self, model: str | None, prices: Prices) -> float:
        if model not in self.changes:
            self.changes[model] = self.change_of(self.rows, model, prices)
        return self.changes[model]

    def change_of(self, rows: Iterable[Priced], model: str | None, prices: Prices) -> float:
        if self.codex and model:
            rows = [row for row in rows if self.in_policy(row.spend.model) != self.in_policy(model)]
            model = self.job.aliases.get(family(model) or "", model)
        return change_on(model, rows, prices)

    def in_policy(self, model: str | None) -> str | None:
        """The name by which the policy compares a model. Codex's go by their tier."""
        return self.codex.alias(model) if self.codex else model


def _start(thread: Thread, rows: list[Priced]) -> tuple[float, Pair]:
    """When a job began and on what, even if that was before the range of `rows`."""
    first = rows[0].spend
    time, model, effort = thread.began or (first.started, first.model, first.effort)
    return time, Pair(model, effort)


def change_on(model: str | None, rows: Iterable[Priced], prices: Prices) -> float:
    """How many dollars more the same tokens cost on `model`. Calls that either side cannot price stay out."""
    change = 0.0
    for row in rows:
        if model and row.usd is not None and not same_model(model, row.spend.model):
            other = cost(row.spend, prices, prices.model_for(model, row.spend.price_day) or model)
            change += 0 if other is None else other - row.usd
    return change


class _Project:
    """One folder's policy and pins. Many jobs are alike, so each is decided once."""

    def __init__(self, folder: str, fallback: Config, profiles: tuple[str, ...]) -> None:
        try:
            self.policy = load(folder).policy._replace(mode="route")
        except InputError:
            self.policy = fallback.policy._replace(mode="route")
        self._host, self._profiles = HostContext(folder), profiles
        self._folder, self._codex_models = folder, fallback.values.get("codex", {})
        self._decided: dict[object, tuple[Job, dict[str, Decision]]] = {}

    @cached_property
    def codex(self) -> CodexContext:
        return CodexContext(self._folder, self._codex_models)

    def codex_job(self, thread: Thread, rows: list[Priced], logged: decision_log.Entry | None) -> PastJob:
        started, first = _start(thread, rows)
        ran_on = first.model
        job = _logged_job(thread, logged) if logged else _job(thread, ran_on)
        if not logged and not job.model and self.codex.untouched(job).model != ran_on:
            job = job._replace(pinned_model=ran_on)  # by a role or a setting that is gone
        key = ("codex", *job[: Job._fields.index("aliases")], job.reading)
        if key not in self._decided:
            self._decided[key] = self._under_each_profile(self.codex.enrich(job))
        job, decisions = self._decided[key]
        role = self.codex.settings.roles.get(job.agent or "")
        is_newer = bool(role and not logged and (stamp(role.path) or (0,))[0] / 1e9 > started)
        return PastJob(
            thread,
            rows,
            first,
            job,
            logged,
            decisions,
            self.policy,
            {None: 0.0},
            is_newer,
            self.codex,
        )

    def _under_each_profile(self, job: Job) -> tuple[Job, dict[str, Decision]]:
        return job, {name: decide(job, self.policy._replace(profile=name)) for name in self._profiles}

    def saved_at(self, agent: str | None) -> float:
        file = self._host.agent_file(agent) if agent else None
        return (stamp(file.path) or (0,))[0] / 1e9 if file else 0

    def decided(self, job: Job, ran_on: str | None) -> tuple[Job, dict[str, Decision]]:
        """`ran_on` is a model that nothing but a pin explains, in case its file or variable is gone."""
        key = (*job[: Job._fields.index("aliases")], job.reading, ran_on)
        if key not in self._decided:
            job = self._host.enrich(job)
            if not (job.agent and self._host.agent_file(job.agent)):
                job = job._replace(pinned_model=job.pinned_model or ran_on)
            self._decided[key] = self._under_each_profile(job)
        return self._decided[key]


def logged_entry(thread: Thread, log: dict[str, decision_log.Entry]) -> decision_log.Entry | None:
    return log.get(thread.agent_id or "") or log.get(thread.tool_use_id or "")


def past_jobs(rows: Iterable[Priced], config: Config, profiles: tuple[str, ...]) -> list[PastJob]:
    by_thread: defaultdict[int, list[Priced]] = defaultdict(list)
    for row in rows:
        if _is_routable(row.thread) and not row.spend.advisor:
            by_thread[row.thread.id].append(row)
    log = decision_log.by_id() if by_thread else {}
    projects: dict[str, _Project] = {}
    folders: dict[str | None, str] = {}
    jobs = []
    for own in by_thread.values():
        own.sort(key=lambda row: row.spend.started)
        thread = own[0].thread
        if thread.project not in folders:  # a folder that is gone is judged by the policy here
            is_there = thread.project and os.path.isabs(thread.project) and os.path.isdir(thread.project)
            folders[thread.project] = str(thread.project) if is_there else config.project
        folder = folders[thread.project]
        project = projects.get(folder) or projects.setdefault(folder, _Project(folder, config, profiles))
        logged = logged_entry(thread, log)
        if thread.host == "codex":
            jobs.append(project.codex_job(thread, own, logged))
            continue
        started, first = _start(thread, own)
        ran_on = first.model
        job = _logged_job(thread, logged) if logged else _job(thread, ran_on)
        pin = None if logged else _unexplained(job, ran_on)
        job, decisions = project.decided(job, pin)
        is_newer = not logged and project.saved_at(job.agent) > started
        jobs.append(
            PastJob(thread, own, first, job, logged, decisions, project.policy, {None: 0.0}, is_newer)
        )
    return jobs


def _is_routable(thread: Thread) -> bool:
    """Codex's own helpers, such as its reviewer, are started by no tool call and follow no policy."""
    by_a_call = thread.host == "claude" or (thread.host == "codex" and bool(thread.tool_use_id))
    return thread.kind != "main" and by_a_call


def _job(thread: Thread, ran_on: str | None) -> Job:
    return Job(
        kind="workflow" if thread.kind == "workflow" else "agent",
        agent=thread.agent,
        phase=thread.phase,
        has_schema=thread.has_schema,
        model=thread.asked_model,
        effort=thread.asked_effort,
        fork=thread.kind == "fork",
        session_model=thread.parent_model or ran_on,
        session_effort=thread.parent_effort,
        reading=Reading(thread.work_class or "unclear", "as read from its transcript", thread.decider_after),
    )


def _logged_job(thread: Thread, entry: decision_log.Entry) -> Job:
    """A routed job's files show our rewrite as its own arguments. The log has the real ones."""
    job = _job(thread, "")
    return job._replace(
        model=entry["declared_model"] or None,
        effort=entry["wanted"]["effort"] if entry["source"]["effort"] == "argument" else None,
        session_model=entry["session"]["model"],
        session_effort=entry["session"]["effort"],
        reading=Reading(entry["work_class"], "as read at its spawn", thread.decider_after),
    )


def _unexplained(job: Job, ran_on: str | None) -> str | None:
    takes_pins = not job.fork and BUILT_IN_AGENTS.get(job.agent or "") is None
    inherited = same_model(ran_on, inherited_model(job.agent, job.session_model))
    return family(ran_on) or ran_on if takes_pins and not job.model and not inherited else None
