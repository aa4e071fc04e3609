"""Showing and saving text that somebody else wrote."""


def printable(text: str, width: int | None = None) -> str:
    """One line with no terminal escapes or other control characters, cut to `width` characters."""
    if width is not None and len(text) > width:
        text = text[: width - 1] + "…"
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def well_formed(text: str) -> str:
    """Joins the surrogate pairs that escapes leave, and replaces lone ones, which UTF-8 cannot hold."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
