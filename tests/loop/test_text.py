"""Text that UTF-8 cannot hold must not end a run that has been paid for."""

import json

from helpers.scripted_loop import ScriptedRunner, loop, run

from effortwise.app.running import goal_program
from effortwise.loop.engine.items import read_items


def test_half_an_emoji_in_a_reply_is_saved(project):
    (project / "fixed").touch()
    assert run(loop(), ScriptedRunner(act=lambda *_: "Cut at \ud83d")).outcome == "done"


def test_a_goal_typed_in_another_encoding_runs():
    assert run(goal_program("caf\udce9", ["exit 0"], 1)).outcome == "done"


def test_an_item_keeps_an_emoji_that_json_escaped(project):
    (path := project / "items.json").write_text(json.dumps(["Ship \U0001f680"]))
    assert read_items(path, "item") == ["Ship \U0001f680"]
