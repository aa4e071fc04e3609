"""An audit's rows for a spreadsheet."""

import csv
import io

from effortwise.app.audit.report import Report
from effortwise.support.text import printable

FORMULA_SIGNS = (
    "=",
    "+",
    "-",
    "@",
    "\uff1d",
    "\uff0b",
    "\uff0d",
    "\uff20",
)  # Excel also takes the wide forms


def as_csv(report: Report) -> str:
    """An unknown number is an empty cell."""
    fields, sheet = list(report["totals"]), io.StringIO()
    sheet.write(",".join(["key", *fields]) + "\n")
    writer = csv.writer(sheet, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows([_as_text(row["key"]), *(row[field] for field in fields)] for row in report["rows"])
    return sheet.getvalue()


def _as_text(name: str) -> str:
    name = printable(name)
    return f"'{name}" if name.lstrip().startswith(FORMULA_SIGNS) else name
