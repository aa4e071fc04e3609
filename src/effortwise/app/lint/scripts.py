"""Checking and fixing one workflow script."""

import re
from codecs import BOM_UTF8
from pathlib import Path

from effortwise.app.lint.findings import ERROR, Finding, Result, Setting
from effortwise.app.lint.routes import Route, by_phase, read_routes
from effortwise.app.lint.script_rules import script_findings
from effortwise.policy.vocabulary import family
from effortwise.support.errors import InputError
from effortwise.support.files import read_text, write_atomically
from effortwise.workflows.fixing import with_properties
from effortwise.workflows.script import read_script
from effortwise.workflows.types import Script, Span

_META = re.compile(r"^[ \t]*export\s+const\s+meta\s*=", re.MULTILINE)
_CALL = re.compile(r"(?<![\w.$])(?:agent|workflow)\(")


def is_workflow_script(path: Path) -> bool:
    """Other frameworks export a `meta` too, so a script also has to start something."""
    if path.match(".claude/workflows/*.js"):
        return True
    try:
        source = read_text(path) or ""
    except InputError:
        return False
    return bool(_META.search(source) and _CALL.search(source))


def lint_script(path: str, setting: Setting) -> Result:
    source = read_text(path) or ""
    try:
        script = read_script(source, path)
    except InputError as error:
        return Result([Finding(path, error.line or 1, "syntax-error", ERROR, error.cause)])
    routes = read_routes(script, source, setting)
    additions = _call_additions(routes) | _label_additions(script, routes) if setting.fix else {}
    if additions:
        source = with_properties(source, additions)
        script = read_script(source, path)
        routes = read_routes(script, source, setting)
        if any(route.fixes for route in routes):
            raise InputError("could not be fixed safely, and is unchanged. Add the options by hand.", path)
        write_atomically(path, "\ufeff" * Path(path).read_bytes().startswith(BOM_UTF8) + source)
    findings = list(script_findings(path, script, routes, setting))
    return Result(findings, tuple(route.stage(path) for route in routes), len(additions))


def _call_additions(routes: list[Route]) -> dict[Span, dict[str, str]]:
    places = ((route.call.options_span or route.call.arguments_span, route.fixes) for route in routes)
    return {span: fixes for span, fixes in places if span and fixes}


def _label_additions(script: Script, routes: list[Route]) -> dict[Span, dict[str, str]]:
    phases, additions = by_phase(routes), {}
    if any(route.job.doubt for route in phases.get(None, [])):  # such a call may run in any phase
        return {}
    for phase in script.phases:
        if phase.span and phase.last_property_end and not (phase.model or phase.model_span):
            calls = phases.get(phase.title, [])
            models = {family(r.fixes.get("model") or r.own.model) if r.is_cheap else None for r in calls}
            if len(models) == 1 and (model := models.pop()):
                additions[phase.span] = {"model": model}
    return additions
