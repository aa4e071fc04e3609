import csv
import io
import json
import shutil

import pytest
from click.testing import CliRunner
from helpers.audit_logs import reply, write_agent, write_session

from effortwise.app.audit import export_reading
from effortwise.cli.audit import command
from effortwise.support.errors import InputError

ARN = "arn:aws:bedrock:eu-west-1:7654321:application-inference-profile/k3x9"


def audit(*arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False).stdout


def report(*arguments):
    return json.loads(audit("--json", *arguments))


def export(target, *arguments, person="A"):
    return audit("--export", target, "--person", person, *arguments)


def rows(*arguments, **options):
    return list(csv.DictReader(io.StringIO(export("-", *arguments, **options))))


@pytest.fixture(autouse=True)
def history(home):
    write_session(home, reply(), reply(ARN), reply(at="2026-08-13T10:00:00Z"), session="secret-session")
    overnight = reply(at="2026-08-01T23:59:00Z"), reply(at="2026-08-02T00:01:00Z")
    write_agent(home, "secret-agent", *overnight, session="secret-session", description="secret label")
    write_agent(home, "Explore", reply("/secret/model.gguf"), folder="workflows/wf_secret")


@pytest.fixture
def user_file(home):
    (home / ".config/effortwise").mkdir(parents=True)
    return home / ".config/effortwise/config.toml"


def test_an_export_names_nothing_private():
    text = export("-")
    assert [word for word in ("secret", "shop", "7654321", "/") if word in text] == []
    assert {row["agent"] for row in rows()} == {"main", "custom", "Explore"}


@pytest.mark.parametrize("by", ["day", "class", "host", "effort"])
def test_an_export_gives_the_sums_of_its_logs(by):
    export("a.csv")
    for own, read in zip(
        report("--by", by, "--tz", "UTC")["rows"], report("a.csv", "--by", by)["rows"], strict=True
    ):
        del own["failures"]
        assert {name: read[name] for name in own} == pytest.approx(own)


def test_days_are_whole_and_a_spawn_has_one_whatever_the_range():
    [row] = rows("--since", "2026-08-02 12:00", "--until", "2026-08-02", "--tz", "Asia/Tokyo")
    assert (row["day"], row["calls"], row["spawns"]) == ("2026-08-02", "1", "0")


def test_overlaps_count_once_and_machines_add_up(home, project, monkeypatch):
    export("1.csv")
    write_session(home, reply(), session="later")
    export("0.csv", "--until", "2026-08-01")
    shutil.copy("0.csv", "copy.txt")
    assert report(project)["totals"]["calls"] == 7
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "second machine"))
    export("2.csv")
    [person] = report(project)["rows"]
    assert (person["calls"], person["spawns"], person["routed_share"], person["policies"]) == (14, 4, 0, 1)
    assert report(project, "--since", "2026-08-02", "--until", "2026-08-02")["totals"]["calls"] == 2
    assert "No calls found" in audit(project, "--since", "2026-09-01")


@pytest.mark.parametrize("name", ["=1+1", "'=1", "'t Hooft", 'Ü, "x"', "a,,b"])
def test_a_name_is_no_formula_and_comes_back_whole(name):
    assert not rows(person=name)[0]["person"].startswith("=")
    export("a.csv", person=name)
    assert report("a.csv")["rows"][0]["key"] == name


def test_the_name_is_never_guessed(user_file):
    with pytest.raises(InputError, match="--person NAME"):
        audit("--export", "-")
    user_file.write_text('person = "From file"')
    assert ",From file," in audit("--export", "-")


def test_the_hash_follows_meaning_and_not_files(home, project, user_file):
    plain, system = rows()[0]["policy"], home.parent / "system.toml"
    system.write_text('[agents]\na = { model = "opus" }\nb = { effort = "low" }')
    teams = rows()[0]["policy"]
    system.unlink()
    user_file.write_text('profile = "medium"\n[agents]\nb = { effort = "low" }\na = { model = "opus" }')
    (project / "effortwise.toml").write_text('profile = "low"')
    assert rows()[0]["policy"] == teams != plain


def test_only_an_export_is_overwritten(project):
    (project / "notes.csv").write_text("mine")
    with pytest.raises(InputError, match="will not replace"):
        export("notes.csv")
    export("a.csv")
    export("a.csv", person="B")
    assert (report("a.csv")["rows"][0]["key"], (project / "notes.csv").read_text()) == ("B", "mine")


def test_a_spreadsheets_copy_and_a_joined_file_read_the_same(project):
    text = export("-")
    (project / "a.csv").write_text(text)
    saved = text.replace(",", ";").replace("0.0", "0,0").replace(";1000;", ";1.000;")
    for day in ("01", "02", "13"):
        saved = saved.replace(f"2026-08-{day}", f"8/{int(day)}/2026")
    (project / "b.csv").write_text(f"\ufeffSpend\n\n{saved}\n;;\n", newline="\r\n", encoding="utf-8")
    (project / "c.csv").write_text(text * 2)
    assert report("a.csv")["rows"] == report("b.csv")["rows"] == report("c.csv")["rows"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("\n1,", "\n2,", "Upgrade"),
        (",1000,", ",-5,", "output_tokens"),
        ("2026-08-01", "2026-13-01", "no date"),
    ],
)
def test_damage_is_named_with_its_line(project, old, new, cause):
    (project / "a.csv").write_text(export("-").replace(old, new))
    with pytest.raises(InputError, match=f"a.csv:2: .*{cause}"):
        audit("a.csv")


def test_what_exports_lack_is_unavailable_in_every_format(home, project):
    export("a.csv")
    assert (report("a.csv")["drift"], report("a.csv")["findings"]) == (None, None)
    assert "unavailable" in audit("a.csv", "--html", "team.html")
    assert "unavailable" in (project / "team.html").read_text(encoding="utf-8")
    assert next(csv.DictReader(io.StringIO(audit("a.csv", "--csv"))))["policies"] == "1"
    with pytest.raises(InputError, match="unavailable"):
        audit("a.csv", "--by", "project")
    with pytest.raises(InputError, match="raw log"):
        audit("a.csv", home / ".claude")


def test_an_export_with_no_rows_can_be_read():
    export("a.csv", "--since", "2026-09-01")
    assert report("a.csv", "--html", "a.html")["rows"] == []


def test_many_batches_give_the_same_report(project, monkeypatch):
    for person in "ABCDEFGH":
        export(f"{person}.csv", person=person)
    alone = report(project)
    monkeypatch.setattr(export_reading, "BATCH_BYTES", 0)
    assert report(project) == alone
