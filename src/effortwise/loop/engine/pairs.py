"""Which model and effort a phase gets."""

from effortwise.loop.engine.types import Options
from effortwise.loop.program import PHASE_TIERS, Loop
from effortwise.policy.decision import decide
from effortwise.policy.types import Job, Policy
from effortwise.policy.vocabulary import Pair

# A tier with no model is the host's default, so nothing is filled in by class.
_AS_DECLARED = Policy(auto=False)


def tier_of(loop: Loop, phase: str) -> str:
    return loop.models.phases.get(phase, PHASE_TIERS[phase])


def ladder_of(loop: Loop, options: Options) -> tuple[Pair, ...]:
    return options.ladder or loop.models.ladder


def pair_of(loop: Loop, phase: str, options: Options, rung: int = 0) -> Pair:
    """Field by field: --model, then act's rung, then the phase's tier. Past the last rung, act stays on it."""
    ladder = ladder_of(loop, options) if phase == "act" else ()
    sources = (options.model, *ladder[: rung + 1][-1:], loop.models.tiers.get(tier_of(loop, phase), Pair()))
    model = next((pair.model for pair in sources if pair.model), None)
    effort = next((pair.effort for pair in sources if pair.effort), None)
    return decide(Job(model=model, effort=effort), _AS_DECLARED).wanted


def rungs_of(loop: Loop, options: Options) -> list[Pair]:
    """Act's pairs, lowest rung first; one, without a ladder."""
    return [pair_of(loop, "act", options, rung) for rung in range(len(ladder_of(loop, options)) or 1)]


def phases_of(loop: Loop) -> list[str]:
    """The phases in which this loop can call a model."""
    rules = (loop.on_fail, loop.on_pass, loop.on_blocked, *loop.after_tries.values())
    checks = loop.checks + sum(loop.hooks.values(), ())
    used = {
        "plan": "plan" in loop.cycle and not loop.plan_file,
        "act": "act" in loop.cycle,
        "reflect": any(action.kind == "reflect" for rule in rules for action in rule),
        "also": bool(loop.also),
        "judge": any(check.kind == "skill" for check in checks),
    }
    return [phase for phase, is_used in used.items() if is_used]
