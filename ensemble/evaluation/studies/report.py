"""The study as one HTML page that loads nothing, with its tables and figures as files beside it."""

import csv
import io
import json
from collections.abc import Mapping
from contextlib import ExitStack
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2

from ensemble.evaluation.methods import Row
from ensemble.evaluation.significance import BOOTSTRAPS, PERMUTATIONS
from ensemble.evaluation.studies.figures import figures
from ensemble.evaluation.studies.recommendation import ALPHA
from ensemble.evaluation.studies.subsets import MOST_MEMBERS
from rysann.errors import InputError
from rysann.files import PathLike, replacing
from rysann.formats.tables.delimited import as_text

REPORT_FORMAT = 1


def write_report(path: PathLike, tables: Mapping[str, list[Row]], context: Mapping[str, Any]) -> None:
    folder = Path(path).parent / f"{Path(path).stem}_files"
    drawn = figures(tables)
    contents = {f"{name}.svg": svg for name, svg in drawn.items() if svg}
    for name, rows in tables.items():
        contents[f"{name}.csv"] = _csv(rows)
        contents[f"{name}.json"] = (
            json.dumps({"format": REPORT_FORMAT, "rows": rows}, ensure_ascii=False) + "\n"
        )
    page = _page({"t": tables, "figures": drawn, "folder": folder.name, **context})
    # Nothing is replaced until everything is written.
    with ExitStack() as stack:
        _write(stack.enter_context(replacing(path)), page)
        try:
            folder.mkdir(exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make this folder: {error.strerror}", folder) from error
        for name, content in contents.items():
            _write(stack.enter_context(replacing(folder / name)), content)
    for name, svg in drawn.items():
        if not svg:  # An earlier study's figure would pass for this one's.
            (folder / f"{name}.svg").unlink(missing_ok=True)


def _write(path: Path, text: str) -> None:
    path.write_bytes(text.encode("utf-8", "replace"))


def _csv(rows: list[Row]) -> str:
    out = io.StringIO()
    cells = ([as_text(cell) if isinstance(cell, str) else cell for cell in row.values()] for row in rows)
    csv.writer(out).writerows([rows[0], *cells] if rows else [])
    return out.getvalue()


def _page(context: Mapping[str, Any]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ensemble.evaluation.studies"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "score": lambda value: "–" if value is None else f"{value:.3f}",
        "whole": lambda value: "–" if value is None else f"{value:,}",
        "points": lambda value: "–" if value is None else f"{100 * value:+z.1f}".replace("-", "−"),
        "p": lambda value: "< 0.001" if value < 0.001 else f"{value:.3f}",
        "upper_first": lambda text: text[:1].upper() + text[1:],
    }
    style = (files("ensemble.evaluation.studies") / "static" / "report.css").read_text("utf-8")
    limits = {
        "alpha": ALPHA,
        "bootstraps": BOOTSTRAPS,
        "permutations": PERMUTATIONS,
        "most_members": MOST_MEMBERS,
    }
    return environment.get_template("report.html").render(style=style, **limits, **context)
