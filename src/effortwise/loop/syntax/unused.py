"""Lines of the language that describe something which effortwise does not do."""

from effortwise.loop.syntax.outline import Statement

_UNUSED = {
    r"schedule\s*+:.+": "nothing is scheduled. Start the run from cron or CI.",
    r"notify\s*+:.+": "nobody is notified. Act on the run's exit code instead.",
    r"runs as\s*+:.+": "the run acts as whoever starts it. Start it from that account.",
    r"(?:run with|runner:?) .+": "the file does not choose the host. Choose it on the command line.",
    r"mode\s*+:\s*+(?:conductor|orchestrator)": "a run is the same in both modes. Remove the line.",
    r"live\s*+=\s*+(?:true|false)": "a terminal always gets the live view. Remove the line.",
    r"use tools from .+": "no server is connected or granted by this line. Set it up in the host.",
    r"skills\s*+:\s*+(?:auto|ask|fixed|none)\b.*": "skills are not picked. Name them with `use skills: a, b`.",
    (
        r"recommend skills with ctx|grant ctx\s*+:.*|ctx may use .+"
        r"|use skills recommended by ctx\b.*|top up skills from ctx\b.*"
    ): "ctx is not supported. Name skills with `use skills: a, b`.",
}


def read_unused(statement: Statement) -> bool:
    for form, note in _UNUSED.items():
        if statement.match(form):
            statement.note = note
            statement.warn(note)
            return True
    return False
