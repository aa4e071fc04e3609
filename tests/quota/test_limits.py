import json

import pytest

from effortwise.quota.limits import Limits, limit_files, load_limits


def save(folder, name, text):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text if isinstance(text, str) else json.dumps({"limits": text}), "utf-8")


def test_each_file_overrides_those_below_it_leaf_by_leaf(home, project):
    save(home / ".config/agents", "auto-effort.json", {"caution": {"projected": 2}})
    folders = (home / ".pi/agent", project / ".agents", project / ".pi")
    for rank, folder in enumerate(folders):
        for name, used in (("auto-effort.json", rank / 10), ("quota-pressure.json", rank / 10 + 0.05)):
            save(folder, name, {"caution": {"used": used}})
            assert load_limits(limit_files(str(project))) == (
                Limits(caution_used=used, caution_projected=2),
                [],
            )


@pytest.mark.parametrize(
    "text",
    [
        *(
            f'{{"limits": {{"hysteresis": {bad}}}}}'
            for bad in ("-1", '"0.3"', "true", "null", "NaN", "9" * 5000)
        ),
        '{"limits": {"enabled": 0}}',
        '{"limits": {"caution": 3}}',
        '{"limits": {"Hysteresis": 0.3}}',
        '{"Limits": {"hysteresis": 0.3}}',
        '{"limits": []}',
        '{"limits": ',
        "[" * 100_000,
    ],
    ids=lambda text: text[:32],
)
def test_a_bad_value_leaves_the_lower_one_and_is_mentioned(project, text):
    save(project / ".agents", "quota-pressure.json", '\ufeff{"limits":\r\n{"hysteresis": 0.2}}')
    save(project / ".pi", "quota-pressure.json", text)
    limits, (warning,) = load_limits(limit_files(str(project)))
    assert limits == Limits(hysteresis=0.2)
    assert str(project / ".pi" / "quota-pressure.json") in warning
