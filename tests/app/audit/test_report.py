from click.testing import CliRunner
from helpers.claude_rows import lines, reply

from effortwise.cli.audit import command


def test_unreadable_lines_are_warned_of_beside_a_csv(tmp_path):
    log = tmp_path / "s.jsonl"
    log.write_bytes(lines(reply("a")) + b"{broken\n")
    result = CliRunner().invoke(command, [str(log), "--csv"])
    assert "1 log line could not be read" in result.stderr
    assert "log line" not in result.stdout
