import os
import shutil
import subprocess
import sys

import pytest


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_the_printed_line_names_a_script_that_exists(effortwise, monkeypatch, shell):
    monkeypatch.setenv("SHELL", f"/bin/{shell}")
    [line] = effortwise("completion").stdout.splitlines()
    assert f"_EFFORTWISE_COMPLETE={shell}_source effortwise" in line
    monkeypatch.setenv("_EFFORTWISE_COMPLETE", f"{shell}_source")
    assert "_effortwise_completion" in effortwise().stdout


def test_an_unknown_shell_is_asked_for(effortwise):
    done = effortwise("completion")
    assert done.returncode == 2 and "effortwise completion bash" in done.stderr


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("au", "plain,audit"),
        ("run --dr", "plain,--dry-run"),
        ("use l", "plain,low"),
        ("lint a", "file,a"),
        ("frontier a", "file,a"),
        ("frontier --plot a", "file,a"),
        ("explain --pressure cr", "plain,critical"),
        ("explain --session-model o", "plain,opus"),
    ],
)
def test_tab_completes_commands_options_profiles_and_files(effortwise, typed, offered):
    asked = {"COMP_WORDS": f"effortwise {typed}", "COMP_CWORD": str(len(typed.split()))}
    done = effortwise(env={**os.environ, **asked, "_EFFORTWISE_COMPLETE": "bash_complete"})
    assert done.stdout.split() == [offered]


@pytest.mark.skipif(not shutil.which("zsh"), reason="zsh is not installed")
def test_the_line_works_in_a_zsh_with_no_other_set_up(effortwise):
    line = effortwise("completion", "zsh").stdout
    path = os.pathsep.join([os.path.dirname(sys.executable), os.defpath])
    command = ["zsh", "-fc", line + "echo $_comps[effortwise]"]
    done = subprocess.run(
        command, env={**os.environ, "PATH": path}, capture_output=True, text=True, timeout=60
    )
    assert (done.stdout, done.stderr) == ("_effortwise_completion\n", "")
