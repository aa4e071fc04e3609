"""An audit's rows for a spreadsheet."""

import csv
import io

from effortwise.app.audit.export_format import escaped
from effortwise.app.audit.report import Report
from effortwise.support.text import printable


def as_csv(report: Report) -> str:
    """An unknown number is an empty cell."""
    fields, sheet = list(report["totals"]), io.StringIO()
    sheet.write(",".join(["key", *fields]) + "\n")
    writer = csv.writer(sheet, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows([escaped(printable(row["key"])), *map(row.get, fields)] for row in report["rows"])
    return sheet.getvalue()
