"""Rules for .loop files and loop.config."""

import os
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path

from effortwise.app.lint.findings import ERROR, WARNING, Finding, Result, Setting
from effortwise.app.lint.values import Complaint, model_complaints
from effortwise.loop.program import Flow, Line, Models, own_loops
from effortwise.loop.syntax.load import CONFIG_NAMES, load_config, load_program
from effortwise.loop.syntax.outline import quoted
from effortwise.policy.vocabulary import MODELS, Pair, family, model_above, same_model
from effortwise.support.errors import InputError

LOOP_ENDINGS = (".loop", *CONFIG_NAMES)


def loop_files_in(folder: str) -> list[str]:
    paths = sorted(os.path.join(folder, name) for name in os.listdir(folder) if name.endswith(LOOP_ENDINGS))
    return list(filter(os.path.isfile, paths))


def lint_loop_file(path: str, setting: Setting) -> Result:
    here = Path(os.path.abspath(path))
    try:
        found = list(_config_complaints(here) if here.name in CONFIG_NAMES else _loop_complaints(here))
    except InputError as error:
        if error.path == here:
            raise
        raise InputError(f"a file that this one needs has an error. {error}", path) from error
    findings = (Finding(path, line, *complaint) for line, complaint in dict.fromkeys(found))
    return Result([one for one in findings if not (setting.gateway and one.rule == "invalid-model")])


def _config_complaints(path: Path) -> Iterator[tuple[int, Complaint]]:
    models, lines = load_config(path)
    yield from _line_complaints(lines)
    yield from _weak_act(models, path)


def _loop_complaints(path: Path) -> Iterator[tuple[int, Complaint]]:
    program = load_program(path)
    loops, lines = own_loops(program), [line for line in program.lines if line.path == path]
    yield from _line_complaints(lines)
    for loop in loops:
        if "act" in loop.cycle:
            yield from _weak_act(loop.models, path)
    if not any(isinstance(definition, Flow) for definition in program.definitions):
        yield from _overridden(lines, [loop.models for loop in loops])


def _line_complaints(lines: Sequence[Line]) -> Iterator[tuple[int, Complaint]]:
    for line in lines:
        if line.fate == "warned":
            yield line.number, (line.rule, WARNING, f"{quoted(line.text)}: {line.note}")
        for choice in line.sets.values():
            pairs = [choice] if isinstance(choice, Pair) else [] if isinstance(choice, str) else choice
            for model in filter(None, (pair.model for pair in pairs)):
                yield from ((line.number, complaint) for complaint in _model_complaints(model))


def _model_complaints(model: str) -> Iterator[Complaint]:
    """A loop may run on any provider's model, so only a near miss of an alias is called invalid."""
    yield from model_complaints(model, gateway=True)
    if not family(model) and (close := get_close_matches(model.lower()[:80], MODELS, n=1, cutoff=0.75)):
        yield "invalid-model", ERROR, f'"{model}" is no model. Did you mean "{close[0]}"?'


def _weak_act(models: Models, path: Path) -> Iterator[tuple[int, Complaint]]:
    fast, strong = (models.tiers.get(tier, Pair()) for tier in ("fast", "strong"))
    swapped = model_above(fast.model, strong.model)
    alike = bool(fast.model) and same_model(fast.model, strong.model) and fast.effort == strong.effort
    if models.ladder or alike or swapped == (models.phases["act"] == "fast"):
        return
    file, line = models.origins["strong" if swapped else "act"]
    cause = (
        f"act runs on {strong.model}, below the fast tier's {fast.model}"
        if swapped
        else "act is on the fast tier"
    )
    advice = "It writes the code, and each failed check costs another cycle. Keep act on the stronger model."
    if file == path:
        yield line, ("act-on-fast", WARNING, f"{cause}. {advice}")


def _overridden(lines: Sequence[Line], loops: Sequence[Models]) -> Iterator[tuple[int, Complaint]]:
    """Overriding is what the cascade is for, so only a choice that no loop keeps is reported."""
    kept = {(key, origin) for models in loops for key, origin in models.origins.items()}
    for line in lines:
        lost = [key for key in line.sets if (key, (line.path, line.number)) not in kept]
        if len(lost) < len(line.sets):  # the rest of an `all` still counts
            lost = [key for key in lost if isinstance(line.sets[key], Pair)]
        lost = [key for key in lost if not _keeps_model(line, key, loops)]
        if lost and line.fate != "warned":
            winner = loops[0].origins.get(lost[0]) or loops[0].origins["act"]
            message = (
                f"every loop overrides the choice for {' and '.join(lost)} here, as line {winner[1]} does, "
                "and the nearest scope wins. Change it there, or remove it here."
            )
            yield line.number, ("models-overridden", WARNING, message)


def _keeps_model(line: Line, key: str, loops: Sequence[Models]) -> bool:
    choice = line.sets[key]
    return isinstance(choice, Pair) and any(models.tiers[key].model == choice.model for models in loops)
