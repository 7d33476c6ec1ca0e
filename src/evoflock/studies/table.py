"""results.csv, and any other table that a spreadsheet may open."""

import csv
import io
import re
from collections.abc import Iterable, Mapping

from evoflock.studies.folder import Results

# What a spreadsheet would take for a formula, a number, a date or a truth value.
_NOT_TEXT = re.compile(r"\s*([=+\-@].*|[\d.][\d\s.,:/%e+-]*|true|false)", re.IGNORECASE | re.DOTALL)


def results_table(results: Results) -> bytes:
    """Return a row for each run, in the study file's order and without timings."""
    runs, outcomes = results.study.runs, results.outcomes
    swept = dict.fromkeys(key for run in runs for key in run.point)
    measures = dict.fromkeys(name for _, one in results.finished() for name in one.measures)
    rows = []
    for run in runs:
        row: dict[str, object] = {"condition": run.condition, "recipe": run.setting.recipe}
        row |= {**run.point, "seed": run.seed, "key": f"run-{run.key}"}
        if run.key in outcomes:
            row = outcomes[run.key].measures | row
        else:
            row["error"] = results.study.failures.get(run.key, "It has not run yet.")
        rows.append(row)
    return as_csv(["condition", "recipe", *swept, "seed", *measures, "error", "key"], rows)


def as_csv(columns: Iterable[str], rows: Iterable[Mapping[str, object]]) -> bytes:
    names, file = list(dict.fromkeys(columns)), io.StringIO()
    writer = csv.writer(file)
    writer.writerow(map(_cell, names))
    writer.writerows([_cell(row.get(name, "")) for name in names] for row in rows)
    text = file.getvalue()
    return text.encode("ascii" if text.isascii() else "utf-8-sig")  # Excel needs the mark


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:z.6g}"
    return f"'{value}" if isinstance(value, str) and _NOT_TEXT.fullmatch(value) else value
