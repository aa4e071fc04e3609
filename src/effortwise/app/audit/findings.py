"""What to change, each with its dollars and the line of policy or the habit that would fix it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from effortwise.app.audit import drift, suggestions
from effortwise.app.audit.past_jobs import PastJob
from effortwise.app.audit.priced import Priced, cost
from effortwise.evidence.published import GENERATION, RESULTS, dominator
from effortwise.hosts.claude_code.agent_files import BUILT_IN_AGENTS
from effortwise.hosts.claude_code.changes import inherited_model
from effortwise.hosts.codex.settings import BUILT_IN_ROLES
from effortwise.policy.efforts import version
from effortwise.policy.vocabulary import Pair, effort_above, family, model_above, same_model
from effortwise.pricing.prices import Prices, Tokens
from effortwise.support.text import counted


class Finding(NamedTuple):
    kind: str
    title: str
    usd: float
    threads: int
    fix: str


def inherited_premium(jobs: list[PastJob], prices: Prices) -> Iterator[Finding]:
    """The dollars are what the same tokens would have saved."""
    routable: defaultdict[str, list[float]] = defaultdict(list)
    unread: defaultdict[str, list[float]] = defaultdict(list)
    tried: dict[int, tuple[str, str] | None] = {}  # jobs that are alike share one `Job`
    for past in jobs:
        job, decision = past.job, past.decision
        ran, named = past.in_policy(past.first.model), job.model or job.pinned_model
        handed_down = (job.session_model, inherited_model(job.agent, job.session_model))
        is_open = not (job.fork or named or (past.codex and job.forced_model))
        inherited = is_open and any(same_model(ran, model) for model in handed_down)
        if not inherited or not model_above(ran, "sonnet"):
            continue
        if model_above(ran, decision.model):
            routable[past.thread.host].append(-past.change_on(decision.model, prices))
        elif decision.work_class == "unclear" and not decision.model:
            if id(job) not in tried:
                tried[id(job)] = suggestions.for_unclear(past)
            if suggestion := tried[id(job)]:
                lines, model = suggestion
                unread[lines].append(-past.change_on(model, prices))
    for host, savings in routable.items():
        title = f"{counted(len(savings), 'job')} inherited a premium model that the policy would not give"
        init = "effortwise init" if host == "claude" else f"effortwise init --host {host}"
        fix = f'Run "{init}" to apply the policy, or "effortwise doctor" if you have.'
        yield Finding("inherited-premium", title, sum(savings), len(savings), fix)
    for lines, savings in sorted(unread.items(), key=lambda item: -sum(item[1]))[:2]:
        title = f"{counted(len(savings), 'job')} of unclear class inherited a premium model"
        fix = f"If they do not decide, {suggestions.to_paste(lines)}"
        yield Finding("inherited-unclear", title, sum(savings), len(savings), fix)


_REBUILDS = (
    (
        "cache-idle",
        "rebuilt_after_idle",
        "Prompt caches expired while idle and were written again",
        "Before a long break, /compact; after one, /clear unless you need the context.",
    ),
    (
        "cache-switch",
        "rebuilt_after_switch",
        "Prompt caches were written again after a model switch",
        "Switch model while the context is small: at the start, or after /clear.",
    ),
)


def rebuilt_caches(rows: list[Priced], prices: Prices) -> Iterator[Finding]:
    """The dollars are the writes, less what reading the same tokens would have cost."""
    for kind, field, title, fix in _REBUILDS:
        usd, threads = 0.0, set()
        for row in rows:
            short, long = getattr(row.spend, field)
            if short or long:
                written = cost(row.spend, prices, tokens=Tokens(cache_write_5m=short, cache_write_1h=long))
                read = cost(row.spend, prices, tokens=Tokens(cache_read=short + long))
                usd += written - read if written is not None and read is not None else 0
                threads.add(row.thread.id)
        if threads:
            yield Finding(kind, title, usd, len(threads), fix)


def weak_deciders(jobs: list[PastJob]) -> Iterator[Finding]:
    """The dollars are what those jobs cost: the fix buys better verdicts, and saves nothing."""
    weakened: defaultdict[str, list[PastJob]] = defaultdict(list)
    for past in jobs:
        decision, job = past.decision, past.job
        lower = (
            model_above(job.session_model, past.in_policy(past.first.model)),
            effort_above(job.session_effort, past.first.effort),
        )
        choices = (decision.model_choice, decision.effort_choice)
        sources = [c.source for c, is_lower in zip(choices, lower, strict=True) if is_lower]
        if decision.work_class == "decide" and (
            cause := next((s for s in sources if s in ("argument", "pin")), None)
        ):
            weakened[cause].append(past)
    for cause, own in weakened.items():
        (name, host), _ = Counter((past.name, past.thread.host) for past in own).most_common(1)[0]
        by, fix = "an argument", "Tell the orchestrator or the script to name no model or effort for reviews."
        if cause == "pin":
            by, fix = "a pin", f"Remove model and effort from the agent file of {name}."
            if host == "claude" and name in BUILT_IN_AGENTS:  # which have no file
                fix = "Unset CLAUDE_CODE_SUBAGENT_MODEL and CLAUDE_CODE_EFFORT_LEVEL."
            elif host == "codex" and name in BUILT_IN_ROLES:
                fix = "Remove the default_subagent keys from Codex's config.toml."
        title = f"{counted(len(own), 'decider')} ran below the session's pair because of {by}"
        yield Finding("weak-decider", title, sum(past.usd for past in own), len(own), fix)


def dominated_pairs(rows: list[Priced], jobs: list[PastJob]) -> Iterator[Finding]:
    """Only coding was measured, so only main threads and builders count. The dollars scale by the benchmark."""
    spent: defaultdict[tuple[Pair, bool], list[Priced]] = defaultdict(list)
    for row in rows:
        is_main = row.thread.kind == "main"
        if row.spend.effort and (is_main or row.thread.work_class == "build") and not row.spend.advisor:
            spent[Pair(row.spend.model, row.spend.effort), is_main].append(row)
    merged: defaultdict[tuple[Pair, bool], list[Priced]] = defaultdict(list)
    for (pair, is_main), own in spent.items():
        if version(pair.model or "")[:1] == (GENERATION,):
            merged[Pair(family(pair.model), pair.effort), is_main] += own
    results = {result.pair: result for result in RESULTS}
    for (pair, is_main), own in merged.items():
        if pair in results and (better := dominator(results[pair])):
            saving = 1 - better.usd / results[pair].usd
            who = "Sessions" if is_main else "Builders"
            title = f"{who} ran on {pair}; on DeepSWE {better.pair} solves as much for {saving:.0%} less"
            model, effort = better.pair
            threads = {row.thread.id for row in own}
            builders = [past for past in jobs if past.thread.id in threads]
            on_claude = all(row.thread.host == "claude" for row in own)
            switch = f"/model {model} and /effort {effort}" if on_claude else f"{model} at {effort} effort"
            fix = f"For coding, try {switch}." if is_main else suggestions.for_builders(builders, better.pair)
            usd = saving * sum(row.usd or 0 for row in own)
            yield Finding("dominated-pair", title, usd, len(threads), fix)


_LOSSES = {
    drift.LOST_REWRITE: "lost the pair that effortwise set",
    drift.LOST_LATER: "changed pair part-way, as at a resume",
    drift.NOT_HONOURED: "ran without a pin or argument that was set",
}


def lost_pairs(drifted: list[drift.Drifted]) -> Iterator[Finding]:
    lost: defaultdict[tuple[str, str], list[drift.Drifted]] = defaultdict(list)
    for one in drifted:
        if one.cause in _LOSSES:
            lost[one.cause, one.past.thread.host].append(one)
    for (cause, host), own in lost.items():
        title = f"{counted(len(own), 'Codex job' if host == 'codex' else 'job')} {_LOSSES[cause]}"
        yield Finding("lost-pair", title, sum(one.usd for one in own), len(own), _remedy(cause, host))


def _remedy(cause: str, host: str) -> str:
    if cause != drift.LOST_LATER:
        culprit = "the competing hook" if cause == drift.LOST_REWRITE else "what overrides them"
        return f'Run "effortwise doctor" to find {culprit}.'
    if host == "codex":
        return "On Codex a pair is set only at a spawn, so ask for a new agent instead of a resume."
    return "Update Claude Code; with the mod a resume keeps its pair."
