"""A paste-in `route()` for scripts that run without effortwise. Its table is what decide() answers."""

from effortwise.policy.classes import SHORT_BUDGET
from effortwise.policy.decision import decide
from effortwise.policy.types import Job, Policy, StageRule
from effortwise.policy.vocabulary import WORK_CLASSES, Pair

# The names in claude-mods' route.js, so that scripts written for it keep working.
OTHER_NAMES = {"mechanical": "collect", "scout": "sweep", "synthesize": "decide", "judge": "decide"}

_TEMPLATE = """\
// From `effortwise lint --helper`, {profile} profile. Paste it below `meta`, and call it like this:
//   agent(prompt, {{ schema, ...route('collect', budget) }})
// Give a collector a schema, and put a stage that decides after every collector, sweep and review.
function route(workClass, budget) {{
  // As usual, and with under {share:.0%} of the budget left. An empty entry inherits the session's pair.
  const table = {{
{rows}
  }}
  const names = {{ {names} }}
  const row = table[names[workClass] ?? workClass] ?? []
  const short = budget?.total > 0 && budget.remaining() / budget.total < {share}
  return {{ ...row[short ? 1 : 0] }}
}}
"""


def helper_source(policy: Policy, unavailable: frozenset[str] = frozenset()) -> str:
    job = Job(kind="workflow", has_schema=True, checked=True, unavailable=unavailable)
    rows = []
    for name in WORK_CLASSES:
        forced = policy._replace(mode="route", stages=(StageRule(name),))
        usual, short = (decide(job._replace(budget_left=left), forced).wanted for left in (None, 0.0))
        rows.append(f"    {name}: [{_options(usual)}, {_options(short)}],")
    names = ", ".join(f"{theirs}: '{ours}'" for theirs, ours in OTHER_NAMES.items())
    return _TEMPLATE.format(profile=policy.profile, share=SHORT_BUDGET, rows="\n".join(rows), names=names)


def _options(pair: Pair) -> str:
    fields = ", ".join(f"{key}: '{value}'" for key, value in pair._asdict().items() if value)
    return f"{{ {fields} }}" if fields else "{}"
