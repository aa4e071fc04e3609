"""`models:` and `escalate:` lines, and their cascade."""

from collections.abc import Iterable

from effortwise.loop.program import ModelChoice, Models
from effortwise.loop.syntax.outline import Statement, claim, match, quoted, split, unquoted
from effortwise.policy.vocabulary import EFFORTS, INHERIT, MODELS, Pair, family
from effortwise.support.errors import InputError, suggestion

TIERS = ("fast", "strong")
PHASES = ("plan", "act", "reflect", "also")
MAX_RUNGS = 25


def parse_pair(text: str) -> Pair:
    """Read `opus/medium`, `opus` or `/low`. A model's own name may hold slashes."""
    word = text.strip()
    model, slash, effort = word.rpartition("/")
    if not (slash and effort.lower() in (*EFFORTS, INHERIT)):
        if slash and (not model or not effort or (family(model) and not family(effort))):
            raise InputError(
                f"{quoted(effort)} in {quoted(word)} is not an effort. {suggestion(effort, EFFORTS)}"
            )
        model, effort = word, INHERIT
    if not word or not word.isprintable() or not match(r'(?:[^\s,"-][^\s,"]*)?', model):
        raise InputError(f"{quoted(word)} is not a model. Write one word, such as opus or opus/medium.")
    if model.lower() in (*MODELS, INHERIT):
        model = model.lower()
    return Pair(*(None if part in ("", INHERIT) else part for part in (model, effort.lower())))


def read_models(statement: Statement, taken: dict[str, Statement]) -> bool:
    if text := statement.value("models?"):
        claim(taken, "models", statement)
        statement.sets = _clauses(statement, text)
        statement.note = "sets models, over those of wider scopes"
    elif text := statement.value("escalate"):
        claim(taken, "escalate", statement)
        rungs = split(text, r",|->|(?<!\S)then(?!\S)")
        statement.count(str(len(rungs)), "a ladder's rungs", MAX_RUNGS)
        statement.sets = {"ladder": tuple(_pair(statement, rung) for rung in rungs)}
        statement.note = "each failed check moves act up a rung"
    return bool(text)


def model_lines(taken: dict[str, Statement]) -> list[Statement]:
    """A scope's lines, in the order in which they apply."""
    return [taken[key] for key in ("models", "escalate") if key in taken]


def cascade(lines: Iterable[Statement], base: Models) -> Models:
    """Apply lines to `base` key by key, the widest scope first."""
    tiers, phases, ladder, origins = dict(base.tiers), dict(base.phases), base.ladder, dict(base.origins)
    for line in lines:
        for key, choice in line.sets.items():
            origins[key] = line.path, line.number
            if isinstance(choice, Pair):  # an effort alone keeps the wider scope's model
                keeps = choice.effort and not choice.model
                tiers[key] = choice._replace(model=tiers.get(key, choice).model) if keeps else choice
            elif isinstance(choice, str):
                phases[key] = choice
            else:
                ladder = choice
        if "act" in line.sets:  # the nearest word on act wins, also over a wider ladder
            ladder = ()
            origins.pop("ladder", None)
    return Models(tiers, phases, ladder, origins)


def _clauses(statement: Statement, text: str) -> dict[str, ModelChoice]:
    named: dict[str, ModelChoice] = {}
    for clause in split(text) or [text]:
        key, *rest = clause.split()
        key = key.lower()
        if key == "observe":
            statement.warn(
                f"observe runs no model, so {quoted(clause)} does nothing. Remove it.", "observe-model"
            )
            continue
        if len(rest) != 1:
            raise statement.error(
                f"{quoted(clause)} is not two words. Write clauses such as `fast haiku, strong opus/medium, act fast`."
            )
        if key in named:
            statement.warn(f"{key} is named twice, and the last counts. Remove one.")
        named[key] = _choice(statement, key, rest[0])
    everything = named.pop("all", None)
    return (dict.fromkeys(PHASES, everything) if everything else {}) | named


def _choice(statement: Statement, key: str, word: str) -> ModelChoice:
    if key in TIERS:
        return _pair(statement, word)
    if key not in (*PHASES, "all"):
        raise statement.error(
            f"{quoted(key)} is no tier or phase. {suggestion(key, (*TIERS, *PHASES, 'all'))}"
        )
    if word.lower() not in TIERS:
        raise statement.error(
            f"{key} takes a tier, fast or strong, not {quoted(word)}. "
            f"To give it a model, write `strong MODEL, {key} strong`."
        )
    return word.lower()


def _pair(statement: Statement, word: str) -> Pair:
    try:
        return parse_pair(unquoted(word))
    except InputError as error:
        raise statement.error(error.cause) from None
