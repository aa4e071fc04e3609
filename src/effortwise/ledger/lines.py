"""Decoding a log's lines, and what is kept of those that cannot be decoded."""

from typing import Any

import msgspec

MAX_LINE = 64 << 20  # twice what the largest request may hold
TOO_LONG = b"too long\n"  # stands in for a longer line, so that a reader skips it


def decode(line: bytes, decoder: "msgspec.json.Decoder[Any]") -> Any:
    """A line as the decoder's type, or None.

    msgspec alone refuses a lone surrogate or a NaN, even in a skipped field, and a count such as "12" or 12.0.
    """
    try:
        return decoder.decode(line)
    except RecursionError:
        return None
    except ValueError:
        import json

        try:
            values = json.loads(line.decode(errors="replace"), parse_constant=str)
            mended = json.dumps(values, ensure_ascii=False).encode(errors="replace")
            return msgspec.json.decode(mended, type=decoder.type, strict=False)
        except (ValueError, RecursionError):
            return None


class Skipped(msgspec.Struct):
    count: int = 0
    first: bytes = b""
    cause: str = ""  # the first one's

    def add(self, line: bytes, decoder: "msgspec.json.Decoder[Any]") -> None:
        if line.isspace():
            return
        if not self.count:
            self.first, self.cause = line, _cause(line, decoder)
        self.count += 1


def _cause(line: bytes, decoder: "msgspec.json.Decoder[Any]") -> str:
    if line == TOO_LONG:
        return f"longer than the limit of {MAX_LINE >> 20} MiB"
    try:
        decoder.decode(line)
    except msgspec.ValidationError as error:
        return str(error).replace("`", "").replace(" - at $.", " in ")
    except RecursionError:
        return "nested too deeply"
    except ValueError:
        pass
    return "not one whole JSON object"
