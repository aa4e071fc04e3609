"""Turns a prompt's opening or a title into words, and tells English from the rest."""

import re

from effortwise.policy.reader.verbs import COMPOUNDS, NAMES
from effortwise.policy.reader.words import ENGLISH, FOREIGN, SHARED

OPENING = 700  # characters of a prompt
TITLE = 120

_PROMPT_MARKS = bytes.maketrans(b'?!;:|)]\r#*<>"[{}', b"\n\n\n.,,," + b" " * 9).lower()
_TITLE_MARKS = bytes.maketrans(b"-_/#()[]{}\"'.?!|=+&;,`0123456789", b" " * 32)
_TYPOGRAPHY = (("’", "'"), ("—", " , "), ("–", " , "), ("“", " "), ("”", " "), ("•", "\n"), ("→", " , "))
_ASCII = bytes(range(128))
_SYMBOL = re.compile(r"[ -~]*[µΑ-ω][ -~]*")


def opening_words(prompt: str) -> list[str]:
    """Lower-case words, with "." and "," for breaks. Paths and identifiers stay whole, so match nothing."""
    text = prompt[: 2 * OPENING].lstrip()[:OPENING]
    if "`" in text:
        parts = text.replace("```", "`").split("`")
        unclosed = parts[-1] if len(parts) % 2 == 0 else ""
        text = " x ".join([*parts[::2], unclosed])
    if '"' in text:
        text = _without_quoted_names(text)
    if not text.isascii():
        for mark, plain in _TYPOGRAPHY:
            if mark in text:
                text = text.replace(mark, plain)
    # As bytes, one pass sets the case and the punctuation. The stops at both ends make it safe to look
    # one word back and two ahead.
    data = f". {text}\n\n".replace(",\n", ",").encode(errors="replace").translate(_PROMPT_MARKS, b"'")
    if b"(" in data:
        data = data.replace(b" (", b",")
    return data.replace(b"\n", b" . ").replace(b". ", b" . ").replace(b",", b" , ").decode().split()


def _without_quoted_names(text: str) -> str:
    """Two or three words in quotes name a thing. One may be a verdict to give, and more may be the task."""
    parts = text.split('"')
    for at in range(1, len(parts) - 1, 2):
        if 0 < parts[at].count(" ") < 3 and parts[at].replace(" ", "").isalpha() and parts[at - 1].strip():
            parts[at] = "that"
    return " ".join(parts)


def without_quoted_fields(prompt: str) -> str:
    """In `Research question: "Which is best?"` the quotation is what to search for, not what to do."""
    first, *rest = prompt[: 2 * OPENING].split(': "')
    return ": x".join([first, *(part.partition('"')[2] if '"' in part else part for part in rest)])


def title_words(title: str) -> list[str]:
    """The words of a phase, label or agent type, in any spelling, less its file names."""
    text = title[:TITLE].replace(":", " ")
    if not text[1:].islower() or "." in text or "/" in text or "(" in text or "`" in text:
        text = " ".join([_split_camel(chunk) for chunk in text.split() if not _is_code(chunk)])
    words: list[str] = []
    for word in text.lower().encode(errors="replace").translate(_TITLE_MARKS).decode().split():
        if words and (words[-1], word) in COMPOUNDS:
            words[-1] = COMPOUNDS[words[-1], word]
        else:
            words.append(word)
    return words


def _is_code(chunk: str) -> bool:
    return "." in chunk.strip(".") or "()" in chunk or chunk.count("/") > 1 or chunk[0] == "`"


def _split_camel(chunk: str) -> str:
    if chunk[1:] == chunk[1:].lower() or chunk.isupper():
        return chunk
    return "".join(f" {c}" if c.isupper() and chunk[i - 1].islower() else c for i, c in enumerate(chunk))


def has_foreign_letters(text: str, allowed: int = 0) -> bool:
    if text.isascii():
        return False
    rest = text.encode(errors="replace").translate(None, _ASCII).decode()
    return sum(map(str.isalpha, rest)) > allowed


def _prose(words: list[str]) -> str:
    """The words that are not ASCII, less those such as "β=0.1", whose one Greek letter is a symbol."""
    return "".join([word for word in words if not (word.isascii() or _SYMBOL.fullmatch(word))])


def is_foreign(words: list[str], present: frozenset[str], only_ascii: bool) -> bool:
    """Whether some of the opening is in another language, where it may ask for anything."""
    english = len(present & ENGLISH)
    # English text may hold a name with an accent, or one word that another language shares.
    allowed = 1 if english > 2 else 0
    if len(present & FOREIGN) > allowed or (not only_ascii and has_foreign_letters(_prose(words), allowed)):
        return True
    if english > 3 or english * 7 >= len(words):
        return False
    plain = [word for word in set(words) if len(word) > 1 and word.isalpha()]
    known = english + sum(word in NAMES for word in plain)
    if known and len(shared := SHARED.intersection(plain)) > 1:
        known += len(shared)
    return len(plain) > 1 and known * 7 < len(plain)
