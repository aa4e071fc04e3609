"""A CSV file as people save it: any usual separator, a title, empty rows, their own spelling of numbers."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from unicodedata import normalize

from effortwise.support.errors import InputError
from effortwise.support.files import read_text

MAX_BYTES = 64 << 20
HEADER_WITHIN = 50  # lines
REQUIRED = ("task", "model", "effort", "solved", "cost_usd")
OPTIONAL = ("repo", "fresh")
FLAGS = dict.fromkeys(("1", "1.0", "1,0", "1.00", "1,00", "true", "yes", "y"), True)
FLAGS |= dict.fromkeys(("0", "0.0", "0,0", "0.00", "0,00", "false", "no", "n"), False)
MAX_USD = 1e9
PLAIN = re.compile(r"(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,3})?")
GROUPED = re.compile(r"\d{1,3}([.,])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+")
THOUSANDS_OR_DECIMAL = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")


class Sheet:
    def __init__(self, path: str) -> None:
        text = read_text(path, MAX_BYTES)
        if text is None:
            raise InputError("no such file. Give a CSV file with a row for each trial.", path)
        self.path = path
        self._lines = io.StringIO(text, newline=None)
        self._header_line, self.separator, self._header = self._find_header()
        self.columns = {
            name: self._header.index(name) for name in REQUIRED + OPTIONAL if name in self._header
        }
        for name in self.columns:
            if self._header.count(name) > 1:
                raise InputError(f'two columns are named "{name}". Rename one.', path, self._header_line)

    def _find_header(self) -> tuple[int, str, list[str]]:
        missing, nearest = list(REQUIRED), 1
        for number, line in enumerate(islice(self._lines, HEADER_WITHIN), 1):
            for separator in ",;\t|":
                names = _names(next(csv.reader([line[:100_000]], delimiter=separator), []))
                absent = [name for name in REQUIRED if name not in names]
                if not absent:
                    return number, separator, names
                if len(absent) < len(missing):
                    missing, nearest = absent, number
        cause = (
            f"no column named {', '.join(missing)}. The header needs {', '.join(REQUIRED)}; repo is optional."
        )
        raise InputError(cause, self.path, nearest)

    def rows(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row that holds something, with the line that it starts on."""
        reader = csv.reader(self._lines, delimiter=self.separator, skipinitialspace=True)
        width, following = len(self._header), self._header_line + 1
        try:
            for cells in reader:
                line, following = following, self._header_line + reader.line_num + 1
                if not "".join(cells).strip():
                    continue
                if "".join(cells[width:]).strip():
                    cause = (
                        f"{len(cells)} cells under {width} headings. Quote a value that holds the separator."
                    )
                    raise InputError(cause, self.path, line)
                cells += [""] * (width - len(cells))
                row = {name: normalize("NFKC", cells[index]).strip() for name, index in self.columns.items()}
                if row["solved"].lower() != "solved":  # joined files repeat their header
                    yield line, row
        except csv.Error as error:
            raise InputError(
                f"not CSV: {error}. Look for an unclosed quote.", self.path, following
            ) from error

    def flag(self, row: dict[str, str], column: str, line: int) -> bool:
        if (value := FLAGS.get(row[column].lower())) is None:
            raise InputError(
                f'{column} is "{row[column][:40]}". Use 1 or 0, or TRUE or FALSE.', self.path, line
            )
        return value

    def amounts(self, cells: list[tuple[int, str]]) -> list[float]:
        """A column of dollars. Its other values tell whether 1,234 is about one or over a thousand."""
        bare = [re.sub(r"^(us\$|usd|\$)|(usd|\$)$", "", text.lower()).strip() for _, text in cells]
        sure = (text for text in bare if not THOUSANDS_OR_DECIMAL.fullmatch(text))
        marks = {max(".,", key=text.rfind) for text in sure if "." in text or "," in text}
        marks = marks or ({"."} if self.separator == "," else {".", ","})
        values = []
        for (line, written), text in zip(cells, bare, strict=True):
            if (doubt := THOUSANDS_OR_DECIMAL.fullmatch(text)) and doubt[1] not in marks:
                meanings = f"{text.replace(doubt[1], '')} or {text.replace(',', '.')}0"
                raise InputError(
                    f'cost_usd "{written}" can mean {meanings}. Write one of them.', self.path, line
                )
            if grouped := GROUPED.fullmatch(text):
                text = text.replace(grouped[1], "")
            if not PLAIN.fullmatch(text) or (value := float(text.replace(",", "."))) > MAX_USD:
                cause = f'cost_usd is "{written[:40]}". Use dollars from 0 to a billion, such as 1.25.'
                raise InputError(cause, self.path, line)
            values.append(value)
        return values


def _names(cells: list[str]) -> list[str]:
    return ["_".join(re.findall(r"[^\W_]+", cell.lower())) for cell in cells]
