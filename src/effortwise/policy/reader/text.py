"""Turns a prompt's opening or a title into words, and tells English from the rest."""

from effortwise.policy.reader.verbs import COMPOUNDS, NAMES
from effortwise.policy.reader.words import ENGLISH, FOREIGN

OPENING = 700  # characters of a prompt
TITLE = 120

_PROMPT_MARKS = bytes.maketrans(b'\n\r?!;:|#*>"[]{}<)', b"\n \n\n\n:,\n        ,")
_TITLE_MARKS = str.maketrans("-_:/#()[]{}\"'.?!|=+&;,`", "              " + "  " + ",,,,,, ")
_TYPOGRAPHY = (("’", "'"), ("—", " , "), ("–", " , "), ("“", " "), ("”", " "), ("•", "\n"), ("→", " , "))
_BREAKS = ((". ", "\n"), (": ", "\n"), (":\n", "\n"), (".\n", "\n"), ("- ", " , "), (" (", " , "))
_ASCII = bytes(range(128))
_JOINED = {"-".join(pair): word for pair, word in COMPOUNDS.items()}
_JOINED |= {"re-review": "review", "re-check": "recheck", "re-verify": "verify", "re-evaluate": "evaluate"}
_JOINED |= {"code-review": "review", "de-duplicate": "dedupe", "second-guess": "challenge"}


def opening_words(prompt: str) -> list[str]:
    """Lower-case words, with "." and "," for breaks. Paths and identifiers stay whole, so match nothing."""
    text = prompt[: 2 * OPENING].lstrip()[:OPENING].lower()
    if "`" in text:
        parts = text.replace("```", "`").split("`")
        unclosed = parts[-1] if len(parts) % 2 == 0 else ""
        text = " x ".join([*parts[::2], unclosed])
    if not text.isascii():
        for mark, plain in _TYPOGRAPHY:
            text = text.replace(mark, plain)
    text = text.encode(errors="replace").translate(_PROMPT_MARKS, b"'").decode() + "\n"
    for mark, plain in _BREAKS:
        text = text.replace(mark, plain)
    words = (". " + text).replace("\n", " . ").replace(",", " , ").split()
    if not _JOINED.keys().isdisjoint(words):
        words = [_JOINED.get(word, word) for word in words]
    return [*words, ".", "."]  # so that looking two words ahead is always safe


def title_words(title: str) -> list[str]:
    """The words of a phase, label or agent type, in any spelling, less its file names."""
    chunks = title[:TITLE].replace(":", " ").split()
    text = " ".join(_split_camel(chunk) for chunk in chunks if not _is_code(chunk))
    words: list[str] = []
    for word in text.lower().translate(_TITLE_MARKS).replace(",", " , ").split():
        if words and (words[-1], word) in COMPOUNDS:
            words[-1] = COMPOUNDS[words[-1], word]
        elif word := word.strip("0123456789"):
            words.append(word)
    return words


def _is_code(chunk: str) -> bool:
    return "." in chunk.strip(".") or "()" in chunk or chunk.count("/") > 1 or chunk[0] == "`"


def _split_camel(chunk: str) -> str:
    if chunk[1:].islower() or chunk.isupper():
        return chunk
    return "".join(f" {c}" if c.isupper() and chunk[i - 1].islower() else c for i, c in enumerate(chunk))


def has_foreign_letters(text: str, allowed: int = 0) -> bool:
    if text.isascii():
        return False
    rest = text.encode(errors="replace").translate(None, _ASCII).decode()
    return sum(map(str.isalpha, rest)) > allowed


def is_foreign(words: list[str], present: set[str]) -> bool:
    """Whether some of the opening is in another language, where it may ask for anything."""
    english = len(present & ENGLISH)
    # English text may hold a name with an accent, or one word that another language shares.
    allowed = 1 if english > 2 else 0
    if len(present & FOREIGN) > allowed or has_foreign_letters("".join(words), allowed):
        return True
    if english > 3:
        return False
    plain = [word for word in present if len(word) > 1 and word.isalpha()]
    known = english + sum(word in NAMES for word in plain)
    return len(plain) > 1 and known * 7 < len(plain)
