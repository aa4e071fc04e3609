import shlex
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from effortwise.loop.program import Action, Check, Git, own_loops
from effortwise.loop.syntax.load import load_program, parse_pair
from effortwise.policy.vocabulary import Pair
from effortwise.support.errors import InputError

LOOP = 'loop "x":\n  goal: g\n'
RICH = """\
models: fast haiku, strong opus/medium
observe:
  stop and warn if cost exceeds "$1,200.50"
git:
  work on a branch "fix"
  commit when done
loop "dates":
  goal: parse "#1" dates  # a comment
  look at: a.py, b.py, and the last failure
  allow edits and pushes automatically, but ask me before I migrate or push
  done when "grep -r 'x  y' ." finds nothing 3 times
  done when the skill "review" scores 7.5 or more on the trajectory by 3 judges
    the bar: no guesses
  check: make test
  hooks:
    after act: "ruff check" passes
  when it fails: reflect on why, then plan again
  after 2 tries: stop and warn "stuck, then lost"
  a human approves before release
"""


def load(text, name="main.loop", **others):
    for file, content in {**{f"{key}.loop": value for key, value in others.items()}, name: text}.items():
        Path(file).write_bytes(content.encode())
    return load_program(name)


def loop_of(text):
    return own_loops(load(text))[0]


def pairs(loop):
    return {phase: loop.models.tiers[tier].model for phase, tier in loop.models.phases.items()}


def test_a_rich_file_gives_each_line_its_meaning():
    program = load(RICH)
    (loop,) = program.definitions
    assert (program.max_cost, program.git) == (1200.5, Git("branch", "fix", "done"))
    assert (loop.goal, loop.look_at, loop.sees_last_failure) == ('parse "#1" dates', ("a.py", "b.py"), True)
    assert (loop.allowed, loop.ask_before, loop.gate) == ({"edit"}, {"migrate", "push"}, "release")
    assert loop.checks == (
        Check("finds-nothing", "grep -r 'x  y' .", 11, times=3),
        Check("skill", "review", 12, score=7.5, on_trajectory=True, judges=3, bar="no guesses"),
        Check("passes", "make test", 14),
    )
    assert loop.hooks == {"after act": (Check("passes", "ruff check", 16),)}
    assert loop.on_fail == (Action("reflect", "why"), Action("plan"))
    assert loop.after_tries == {2: (Action("warn", "stuck, then lost"),)}
    assert [line.number for line in program.lines if line.fate == "protects"] == [3, 10, 19]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + RICH.replace("\n", "\r\n"),
        RICH.replace("\n", " \r"),
        RICH.replace("\n    ", "\n\t\t").replace("\n  ", "\n\t"),
        RICH.replace("done when", "Done  WHEN").replace("fast haiku", "FAST Haiku").replace("loop", "Loop"),
        RICH.replace(' "', " “").replace('"', "”"),
    ],
)
def test_a_file_as_people_save_it_means_the_same(text):
    assert replace(load(text), lines=()) == replace(load(RICH), lines=())


@pytest.mark.parametrize(
    ("text", "pair"),
    [
        ("opus/medium", ("opus", "medium")),
        ("Opus", ("opus", None)),
        ("/LOW", (None, "low")),
        ("openai/gpt-6/high", ("openai/gpt-6", "high")),
        ("anthropic/claude-opus-5", ("anthropic/claude-opus-5", None)),
    ],
)
def test_pairs_are_read(text, pair):
    assert parse_pair(text) == pair


@pytest.mark.parametrize("text", ["", "/", "opus/", "opus/meduim", "/fast", "two words", "--flag"])
def test_bad_pairs_are_refused(text):
    with pytest.raises(InputError):
        parse_pair(text)


def test_settings_cascade_key_by_key_from_a_config_above(project):
    Path(".looprc").write_text("models: fast haiku, strong opus\ngit:\n  work on a branch\n")
    Path("sub").mkdir()
    text = f"models: act fast\ngit:\n  commit when done\n{LOOP}{LOOP}  models: plan fast, all strong, strong /low\n"
    program = load(text, "sub/main.loop")
    first, second = program.definitions
    assert pairs(first) == dict.fromkeys(("plan", "act", "reflect", "also"), "haiku") | {"judge": "opus"}
    assert pairs(second) == dict.fromkeys(("act", "reflect", "also", "judge"), "opus") | {"plan": "haiku"}
    assert (second.models.tiers["strong"], program.git) == (Pair("opus", "low"), Git("branch", None, "done"))


def test_a_ladder_is_inherited_unless_a_nearer_line_moves_act():
    loops = load(f"escalate: opus/low, /max\n{LOOP}{LOOP}  models: act fast\n").definitions
    assert [loop.models.ladder for loop in loops] == [(Pair("opus", "low"), Pair(None, "max")), ()]


def test_a_flows_file_inherits_models_and_cannot_loosen_the_sandbox():
    program = load(
        'models: fast haiku, strong opus\nsandbox:\n  no network\nflow:\n  run "a.loop"\n'
        '  then for each s in "later.yaml":\n    run "a.loop" with the result of a\n    a human approves first\n',
        a=f'models: strong sonnet\nsandbox:\n  allow egress to "example.com"\n{LOOP}',
    )
    step = program.definitions[0].steps[1]
    assert (step.each, step.result_of, step.gate) == (("s", "later.yaml"), "a", "it starts")
    assert step.program.definitions[0].models.tiers == {"fast": Pair("haiku"), "strong": Pair("sonnet")}
    assert (step.program.sandbox.no_network, step.program.sandbox.egress) == (True, ())


def test_a_shared_config_does_not_make_each_step_push_or_undo_the_flows_cap():
    Path("loop.config").write_text('git:\n  push\nobserve:\n  stop and warn if cost exceeds "$1"\n')
    program = load('observe:\n  stop and warn if cost exceeds "$9"\nflow:\n  run "a.loop"\n', a=LOOP)
    child = program.definitions[0].steps[0].program
    assert (program.git.push, program.max_cost, child.git.push, child.max_cost) == (True, 9, False, None)


def test_a_commit_hook_is_warned_of_only_if_nothing_commits():
    hooked = f"{LOOP}  hooks:\n    on commit: true\n"
    flow = load('git:\n  commit each story\nflow:\n  run "a.loop"\n', a=hooked)
    assert flow.definitions[0].steps[0].program.lines[-1].fate == "honoured"
    assert load(hooked).lines[-1].fate == "warned"


def test_flows_that_multiply_are_refused():
    files = {f"f{n}": "flow:\n" + f'  run "f{n + 1}.loop"\n' * 10 for n in range(9)}
    with pytest.raises(InputError, match="limit of 2,000 files"):
        load('flow:\n  run "f0.loop"\n', **files, f9=LOOP)


def test_a_method_is_built_in_or_local_and_takes_the_files_models():
    stages = own_loops(load("use the bmad method\nmodels: strong opus\n"))
    assert [stage.name for stage in stages] == ["analyze", "architect", "build", "qa"]
    assert stages[2].models.tiers == {"strong": Pair("opus")}
    assert own_loops(load("use BMAD\n", BMAD=LOOP))[0].name == "x"


def test_a_files_cycle_applies_to_later_loops():
    loops = load(f"{LOOP}each cycle: act then observe\n{LOOP}").definitions
    assert [loop.cycle for loop in loops] == [("plan", "act", "observe"), ("act", "observe")]


def test_rigor_adds_only_the_missing_rules():
    text = f"rigor: agentic engineering\n{LOOP}  check: true\n"
    assert (loop_of(text).on_fail[0].kind, list(loop_of(text).after_tries)) == ("reflect", [8])
    assert list(loop_of(text + "  after 3 tries: stop\n").after_tries) == [3]


def test_a_tests_name_is_one_argument():
    name = "it's $(odd); `very`"
    check = loop_of(f'{LOOP}  done when the test "{name}" passes\n').checks[0]
    assert shlex.split(check.text) == ["npm", "test", "--", name]


def test_a_broken_config_is_an_error():
    Path("loop.config").write_text("\nsandbx:\n")
    with pytest.raises(InputError, match=r"loop\.config:2: .*sandbox:"):
        load(LOOP)


@pytest.mark.parametrize(
    "lines",
    [
        "schedule: nightly",
        "skills: auto, review",
        "  top up skills from ctx",
        "  models: observe fast",
        "  allow edits to the docs automatically",
        "  after 26 tries: stop",
        "  after 5 tries: reflect\n  after 2 tries: stop",
        "  when it fails: stop\n  when it breaks: reflect",
        "  when it fails: stop, then reflect",
        "  when it passes: stop",
        "  also: close issue #12",
        "each cycle: act",
        "use BMAD",
    ],
)
def test_a_line_with_no_effect_is_warned_of(lines):
    assert [line.number for line in load(LOOP + lines).lines if line.fate == "warned"] == [3]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('  done whn "x" passes', "Did you mean `done when"),
        ('  done when "x passes', "not closed"),
        ('  done when "" passes', "empty"),
        ('  done when "a" passes and "b" passes', "two checks"),
        ('  check: "x" passes 0 times', "1 to 1,000"),
        ('  done when the skill "s" scores 80', "0 to 10"),
        ("  models: act opus", "fast or strong"),
        ("  escalate: opus/hgih", '"high"'),
        ("    a human reviews before stopping", "cannot be indented"),
        ("    schedule: nightly", "cannot be indented"),
        ("check: x", "outside any loop"),
        ("loop:", "nothing is indented"),
        ("  also: " + "x" * 10_000, "limit"),
    ],
    ids=lambda value: value[:30],
)
def test_an_error_names_its_line_and_cause(line, words):
    with pytest.raises(InputError) as raised:
        load(LOOP + line)
    assert (raised.value.line, words in raised.value.cause) == (3, True), raised.value


@pytest.mark.parametrize(
    ("step", "words"),
    [('run "gone.loop"', "no file"), ('run "main.loop"', "for ever"), ('run "."', "not a regular file")],
)
def test_a_step_that_cannot_run_is_an_error_at_its_line(step, words):
    with pytest.raises(InputError, match=f"main.loop:2: .*{words}"):
        load(f"flow:\n  {step}\n")


def statement_numbers(path):
    lines = path.read_text(encoding="utf-8-sig").split("\n")
    return [number for number, line in enumerate(lines, 1) if line.strip()[:1] not in ("", "#")]


@settings(max_examples=200)
@given(
    st.integers(0, len(RICH)),
    st.integers(0, 30),
    st.text('"#:,/ \t\n\r\0“x9') | st.sampled_from(RICH.split()),
)
def test_any_edit_is_accounted_for_or_refused_with_a_line(at, cut, insert):
    try:
        program = load(RICH[:at] + insert + RICH[at + cut :])
    except InputError as error:
        assert error.line
    else:
        assert [line.number for line in program.lines if line.note] == statement_numbers(program.path)


def test_every_public_file_loads_with_every_statement_accounted_for(shared_data):
    paths = list((shared_data / "loops").rglob("*.loop"))
    assert len(paths) == 80
    for path in paths:
        lines = [line for line in load_program(path).lines if line.path == path and line.note]
        assert [line.number for line in lines] == statement_numbers(path)


def test_asking_may_come_before_allowing():
    loop = loop_of(f"{LOOP}  ask me before deploying, but allow edits automatically\n")
    assert (loop.ask_before, loop.allowed) == ({"deploy"}, {"edit"})
