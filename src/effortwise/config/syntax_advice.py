"""Parsers say what they expected. This says what is there instead, where that is hard to see."""

_SLIPS = {
    "```": "Remove the Markdown fence.",
    "\r": "End lines with LF or CRLF, not with CR alone.",
    "\u00a0": "Replace the non-breaking space with a plain one.",
    "\u201c": "Replace the curly quotes with straight ones.",
    "\u2018": "Replace the curly quotes with straight ones.",
}


def syntax_advice(text: str, line: int | None, otherwise: str) -> str:
    """YAML notices a slip one line late, so the line before is looked at too."""
    lines = text.replace("\r\n", "\n").split("\n")[max(line - 2, 0) : line] if line else []
    code = "".join(written.partition("#")[0] for written in lines)
    return next((advice for slip, advice in _SLIPS.items() if slip in code), otherwise)
