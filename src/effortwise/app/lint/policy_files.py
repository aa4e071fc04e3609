"""Policy files: what loading them would complain of, as findings."""

import os
import re
from pathlib import Path

from effortwise.app.lint.findings import WARNING, Finding, Result, Setting
from effortwise.app.overview import stray_overrides
from effortwise.config.locations import MAX_FILE_BYTES, PROJECT_FILES, system_file, user_file
from effortwise.hosts.claude_code.context import HostContext
from effortwise.policy.types import AgentRule, Policy
from effortwise.support.files import read_text


def is_policy_file(path: Path) -> bool:
    return any(map(path.match, (*PROJECT_FILES, "effortwise/config.toml")))


def lint_policy_file(path: str, setting: Setting) -> Result:
    real, text = os.path.realpath(path), read_text(path, MAX_FILE_BYTES) or ""
    warnings = [warning for warning in setting.policy_warnings if warning.startswith(f"{real}:")]
    if path.lower().endswith(".toml"):
        from effortwise.config import toml_file

        values = toml_file.read(text, real)
    else:
        from effortwise.config import moai

        values = moai.read(text, real, warnings)
    names = [
        *values.get("agents", ()),
        *(name for row in values.get("profiles", {}).values() for name in row),
    ]
    is_personal = real in map(os.path.realpath, (user_file(), system_file()))
    host = setting.host if is_personal else HostContext(os.path.dirname(real))
    strays = stray_overrides(Policy(agents=tuple(AgentRule(name, origin=real) for name in names)), host)
    findings = []
    for rule, messages in (("ignored-setting", dict.fromkeys(warnings)), ("stray-override", strays)):
        for message in messages:
            line, cause = _placed(message.removeprefix(f"{real}:"), text)
            findings.append(Finding(path, line, rule, WARNING, cause))
    return Result(findings)


def _placed(warning: str, text: str) -> tuple[int, str]:
    """A warning starts with its line, or else with the key that it is about."""
    line, _, cause = warning.partition(": ")
    if line.isdecimal():
        return int(line), cause
    cause = warning.strip()
    key = cause.split('"')[1] if cause.startswith('"') else re.split(r"[ .]", cause)[0]
    found = re.search(rf"""^[^#\n]*?(?<![\w-]){re.escape(key)}["']?[ \t]*[=:.\]]""", text, re.MULTILINE)
    return text.count("\n", 0, found.start()) + 1 if found else 1, cause
