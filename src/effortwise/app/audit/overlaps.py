"""Which rows of many exports count, when a person's day is in more than one."""

import numpy as np
from numpy.typing import NDArray

from effortwise.app.audit.export_format import SUMS
from effortwise.app.audit.export_reading import Codes, Table, coded


def counted_once(table: Table) -> NDArray[np.bool_]:
    """For each person, source and day, the rows of the export with the most calls, or else of the later one."""
    origins, days, kinds, sums = table
    calls, day_count = sums[SUMS.index("calls")], len(days.values)
    export_days, of_row = np.unique(origins.codes * day_count + days.codes, return_inverse=True)
    distinct = _best(of_row * len(kinds.values) + kinds.codes, calls)  # one file may hold an export twice
    origin, day = np.divmod(export_days, max(day_count, 1))
    histories = coded((person.casefold(), source.lower()) for person, source, *_ in origins.values).codes
    lateness = np.unique([exported_at for _, _, exported_at, *_ in origins.values], return_inverse=True)[1]
    winners = _best(
        histories[origin] * day_count + day, np.bincount(of_row, calls * distinct), lateness[origin]
    )
    return distinct & winners[of_row]


def _best(groups: Codes, *merits: NDArray[np.number]) -> NDArray[np.bool_]:
    """Marks the one member of each group that has the highest merits."""
    if np.diff(np.sort(groups)).all():
        return np.ones(len(groups), np.bool_)
    order = np.lexsort((*reversed(merits), groups))
    marks = np.zeros(len(groups), np.bool_)
    marks[order] = np.append(np.diff(groups[order]) != 0, True)
    return marks
