import json
import re
from pathlib import Path

from effortwise.cli.run_plan import plan_json, plan_lines
from effortwise.loop.syntax.load import load_program
from effortwise.policy.vocabulary import Pair

CHILD = """\
loop "fix":
  goal: g\u202e
  escalate: opus/low, opus/high
  allow edits automatically, but ask me before pushes
  done when the test "a b" passes
  hooks:
    after act: "ruff check" passes
  git:
    work on a branch
    open a pull request
"""


def pair_of(loop, phase):
    return loop.models.tiers.get(loop.models.phases[phase], Pair())


def rungs_of(loop):
    return loop.models.ladder


def flow():
    Path("b.loop").write_text(CHILD, encoding="utf-8")
    Path("a.loop").write_text('models: fast haiku/low\nflow:\n  run "b.loop":\n    a human approves first\n')
    return load_program("a.loop")


def test_the_plan_shows_pairs_commands_permissions_and_gates():
    text = re.sub(" +", " ", "\n".join(plan_lines(flow(), pair_of, rungs_of)))
    for part in (
        *("plan fast haiku/low", "act strong host's default", "ladder opus/low -> opus/high"),
        *("$ npm test -- 'a b'", "after act: $ ruff check", "$ git switch", "$ gh pr create"),
        *("may read, edit", "asks to push", "gate a person approves before it starts", "Lines of b.loop"),
    ):
        assert part in text
    assert "\u202e" not in text


def test_a_given_ladder_replaces_the_files():
    plan = json.loads(json.dumps(plan_json(flow(), pair_of, lambda loop: [Pair("sonnet")])))
    loop = plan["definitions"][0]["steps"][0]["plan"]["definitions"][0]
    assert loop["ladder"] == [{"model": "sonnet", "effort": None}]


def test_the_plan_of_each_public_file_lists_each_statement_by_number(shared_data):
    for path in (shared_data / "loops").rglob("*.loop"):
        program = load_program(path)
        shown = plan_lines(program, pair_of, rungs_of)
        assert all(f"  {line.number:>3}  {line.fate:<8}  {line.text}" in shown for line in program.lines)
