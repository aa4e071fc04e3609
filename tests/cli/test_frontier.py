import json
import os
import random
from pathlib import Path
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner
from helpers.trials import HEADER, random_table, save, write

from effortwise.cli.frontier import command
from effortwise.support.errors import InputError
from effortwise.support.folders import data_folder


def frontier(*arguments):
    return CliRunner().invoke(command, arguments, catch_exceptions=False)


def test_the_published_table_needs_no_numpy(effortwise):
    result = effortwise("frontier", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert "$9.07  dominated by opus/high" in result.stdout
    assert "click" in result.stderr and "numpy" not in result.stderr


def test_recorded_runs_are_mentioned_once_they_exist():
    assert "attempts.csv" not in frontier().output
    Path(data_folder()).mkdir(parents=True)
    Path(data_folder(), "attempts.csv").touch()
    assert "attempts.csv" in frontier().output


def test_a_ladder_says_which_model_was_meant_and_what_a_replay_cannot_show():
    words = " ".join(frontier(save(random_table(0)), "--ladder", "opus/low, opus/high").output.split())
    for phrase in (
        "Read opus/low as claude-opus-5/low",
        "replay of fresh attempts",
        "weak check",
        "beat retrying",
    ):
        assert phrase in words


def test_a_miss_rate_is_a_share_or_a_percentage():
    arguments = (save(random_table(0)), "--ladder", "opus/low,opus/high", "--json", "--miss-rate")
    share, percentage = (json.loads(frontier(*arguments, rate).output) for rate in ("0.25", "25%"))
    assert share == percentage and share["miss_rate"] == 0.25 and 0 < share["solved"] <= 1
    assert [frontier(*arguments, rate).exit_code for rate in ("25", "-1", "nan", "101%")] == [2] * 4


@pytest.mark.parametrize(
    "arguments",
    [
        "--fit",
        "trials.csv --fit --ladder a",
        "trials.csv --pool a",
        "trials.csv --miss-rate 0",
        "trials.csv --plot trials.csv",
        "absent.csv",
    ],
)
def test_bad_usage_is_refused(arguments):
    save(random_table(0))
    with pytest.raises(InputError):
        frontier(*arguments.split())


def test_names_stay_text_in_the_terminal_and_the_plot():
    path = save(random_table(0), model="<script>&\x1b[2J")
    output = CliRunner().invoke(command, [path, "--fit", "--plot", "plot.svg"], color=True).output
    assert "<script>&" in output and "\x1b[2J" not in output
    drawing = ElementTree.parse("plot.svg").getroot()
    assert "<script>&" in "".join(drawing.itertext())
    assert not drawing.findall(".//{*}script")


def test_sparse_logs_give_a_report_or_a_message():
    dice, reports = random.Random(0), 0
    for _ in range(60):
        rows = [
            f"t{task},r{task},opus,{dice.choice(['low', 'high'])},1,"
            f"{dice.randint(0, 1)},{dice.choice([0, 0, 1, 2.5])},{dice.choice('1110')}"
            for task in dice.choices(range(dice.randint(1, 6)), k=dice.choice([0, 1, 5, 40]))
        ]
        path = write("\n".join([f"{HEADER},fresh", *rows]))
        for options in ([], ["--fit"], ["--ladder", "opus/low,opus/low,opus/high"]):
            try:
                json.loads(frontier(path, *options, "--json").output, parse_constant=pytest.fail)
                assert frontier(path, *options).output.strip()
                reports += frontier(path, *options, "--plot", "plot.svg").exit_code == 0
            except InputError as error:
                assert str(error).endswith((".", "?"))
    assert reports > 50
