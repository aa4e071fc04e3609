import pytest
from helpers.trials import HEADER, report, write

from effortwise.evidence import trials
from effortwise.evidence.trials import read_trials
from effortwise.support.errors import InputError

CLEAN = f"{HEADER}\n007,r,m,low,1,1,1.125\n7,r,m,low,1,0,1200.5\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace("\n", "\r"),
        "\ufeff" + CLEAN.replace("\n", "\r\n,,,\r\n\r\n"),
        'My "trials, May\n\n' + CLEAN + HEADER,
        "Task, Repo, Model, EFFORT, Trial, Solved, Cost (USD)\n"
        '007,r,m,Ｌow.,1,TRUE,$1.125\n7,r,M,low,1,False,"$1,200.50"',
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(saved):
    clean = read_trials(write(CLEAN))
    assert [task.name for task in clean.tasks] == ["007", "7"]
    assert read_trials(write(saved)) == clean


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("t,r,m,low,1,maybe,1", 'solved is "maybe"'),
        ("t,r,m,low,1,1,-1", 'cost_usd is "-1"'),
        ("t,r,m,low,1,1,nan", 'cost_usd is "nan"'),
        ("t,r,m,low,1,1,1e999", "billion"),
        ("t,r,m,low,1,1", "cost_usd is empty"),
        ("t,r,m,low,1,1,1,5", "8 cells"),
        ('t,r,m,low,1,1,"1,234"', "1234 or 1.2340"),
    ],
)
def test_a_bad_row_is_named_by_its_line(row, cause):
    with pytest.raises(InputError, match=f"trials.csv:6: .*{cause}"):
        read_trials(write(f"title\n{CLEAN}\n{row}\n"))


def test_a_missing_column_is_named():
    with pytest.raises(InputError, match=r":1: no column named cost_usd\."):
        read_trials(write(CLEAN.replace("cost_usd", "price")))


def test_too_many_tasks_are_refused(monkeypatch):
    monkeypatch.setattr(trials, "MAX_TASKS", 1)
    with pytest.raises(InputError, match=":3: over the limit"):
        read_trials(write(CLEAN))


def test_only_configs_that_ran_on_every_task_are_compared():
    rows = ["a,r,good,,1,1,1", "b,r,good,,1,0,1", "a,r,dear,,1,0,2", "b,r,dear,,1,1,2", "a,r,lucky,,1,1,0"]
    configs = report(write("\n".join([HEADER, *rows])))["configs"]
    verdicts = [(row["config"], row["frontier"], row["dominated_by"]) for row in configs]
    assert verdicts == [("lucky", None, None), ("good", True, None), ("dear", False, "good")]
