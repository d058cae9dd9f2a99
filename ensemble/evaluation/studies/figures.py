"""The report's figures, drawn from its tables as SVG."""

import io
import re
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from ensemble.evaluation.methods import ENSEMBLE, KINDS, LEARNERS, MEMBER, Row
from ensemble.evaluation.metrics import f_measure

Tables = Mapping[str, list[Row]]

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_GREY, _SKY, _ORANGE, _BLUE, _GREEN, _RED = "#9aa3ad", "#56b4e9", "#e69f00", "#0072b2", "#009e73", "#d55e00"
_KIND_COLOURS = dict(zip(KINDS, (_GREY, _SKY, _ORANGE, _BLUE), strict=True))
_MEASURES = {"precision": ("Precision", _SKY), "recall": ("Recall", _ORANGE), "f1": ("F", "#24303c")}
_WIDTH = 8.6
_STYLE: Any = {
    "font.family": "sans-serif",
    "font.sans-serif": ["Helvetica", "Arial", "Liberation Sans", "DejaVu Sans"],
    "font.size": 9.5,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#66707a",
    "axes.axisbelow": True,
    "grid.color": "#e6e9ec",
    "legend.frameon": False,
    "svg.fonttype": "none",
    "text.parse_math": False,
}


def figures(tables: Tables) -> dict[str, str]:
    """A figure with nothing to show is empty."""
    supplied = any(row["f1"] is not None for row in tables["grid"])
    drawings = {
        "fusions": _fusions,
        "precision_recall": _precision_recall if supplied else None,
        "size": _size if _levels(tables, "size") or tables["learning_curve"] else None,
        "learners": _learners if supplied else None,
        "overlap": _overlap if len(tables["overlap"]) > 1 else None,
        "ceiling": _ceiling,
        "speed": _speed if tables["speed"] else None,
    }
    drawn = dict.fromkeys(drawings, "")
    for name, draw in drawings.items():
        if draw:
            with matplotlib.rc_context(_STYLE | {"svg.hashsalt": name}), warnings.catch_warnings():
                # Text stays text in the file, so the reader's fonts supply the glyphs.
                warnings.filterwarnings("ignore", "Glyph")
                out = io.StringIO()
                draw(tables).savefig(
                    out, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
                )
            # The groups' ids would repeat among the figures of one page.
            drawn[name] = re.sub(r'<g id="[^"]*"', "<g", out.getvalue()[out.getvalue().index("<svg") :])
    return drawn


def _figure(height: float, width: float = _WIDTH) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def _levels(tables: Tables, factor: str) -> list[Row]:
    return [row for row in tables["effects"] if row["factor"] == factor]


def _fusions(tables: Tables) -> Figure:
    rows = [row for row in tables["methods"] if row["f1"] is not None]
    rows.sort(key=lambda row: (KINDS.index(row["kind"]), row["f1"] if row["kind"] == MEMBER else 0))
    places = [at + 0.6 * KINDS.index(row["kind"]) for at, row in enumerate(rows)]
    figure = _figure(1 + 0.21 * len(rows))
    axes = figure.subplots()
    axes.barh(places, [row["f1"] for row in rows], 0.72, color=[_KIND_COLOURS[row["kind"]] for row in rows])
    axes.hlines(places, [row["f1_low"] for row in rows], [row["f1_high"] for row in rows], "#24303c", lw=1)
    for place, row in zip(places, rows, strict=True):
        axes.annotate(
            f"{row['f1']:.3f}", (row["f1_high"], place), (4, -3), textcoords="offset points", size=8.5
        )
    axes.set_yticks(places, [row["method"] for row in rows])
    axes.set(
        xlabel="F1", ylim=(places[-1] + 0.8, -0.8), xlim=(0, max(0.1, *(r["f1_high"] for r in rows)) * 1.08)
    )
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    kinds = dict.fromkeys(row["kind"] for row in rows)
    figure.legend(
        handles=[Patch(color=_KIND_COLOURS[k], label=k) for k in kinds], loc="outside upper center", ncols=4
    )
    return figure


def _precision_recall(tables: Tables) -> Figure:
    cells = [row for row in tables["grid"] if row["learner"] == "forest" and row["basic_score"] != "none"]
    rows = [row for row in cells if row["f1"] is not None]
    sizes, ratios, setups = (
        list(dict.fromkeys(r[key] for r in cells)) for key in ("size", "tp_ratio", "configuration")
    )
    colours = dict(zip(ratios, (_BLUE, _GREEN, _ORANGE, _RED), strict=True))
    markers = dict(zip(setups, "os^DvPX*", strict=False))
    xlim, ylim = (_limits([row[key] for row in rows]) for key in ("recall", "precision"))
    figure = _figure(3.5 + 0.2 * (len(setups) // 3))
    panels = figure.subplots(1, len(sizes), sharex=True, sharey=True)
    for axes, size in zip(panels, sizes, strict=True):
        _contours(axes, xlim, ylim)
        own = [row for row in rows if row["size"] == size]
        for row in own:
            style = {"color": colours[row["tp_ratio"]], "marker": markers[row["configuration"]]}
            # Hollow, since configurations often give the same point.
            axes.plot(row["recall"], row["precision"], **style, ms=6.5, mfc="none", mew=1.3, clip_on=False)
        axes.set(
            title=f"{size} labels" + ": too few candidates" * (not own), xlabel="Recall", xlim=xlim, ylim=ylim
        )
    panels[0].set_ylabel("Precision")
    dots = [
        Line2D([], [], color=colour, marker="o", ls="", label=f"tpRatio {r}") for r, colour in colours.items()
    ]
    figure.legend(handles=dots, loc="outside upper center", ncols=4)
    if len(setups) > 1:
        shapes = [
            Line2D([], [], color="#66707a", marker=marker, mfc="none", ls="", label=s)
            for s, marker in markers.items()
        ]
        figure.legend(handles=shapes, loc="outside lower center", ncols=3)
    return figure


def _contours(axes: Axes, xlim: tuple[float, float], ylim: tuple[float, float]) -> None:
    """Lines of equal F, each named where it enters the panel, clear of the points."""
    corners = f_measure(np.array(ylim), np.array(xlim))
    for level in MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(*corners):
        recall = np.linspace(max(xlim[0], level / 2 + 1e-6), xlim[1], 400)
        precision = level * recall / (2 * recall - level)
        inside = (ylim[0] <= precision) & (precision <= ylim[1])
        if inside.sum() > 1:
            recall, precision = recall[inside], precision[inside]
            axes.plot(recall, precision, color="#c3c9cf", lw=0.7)
            if recall[0] < xlim[1] - 0.15 * np.ptp(xlim) and precision[0] > ylim[0] + 0.1 * np.ptp(ylim):
                name = f"{level:.3g}".removeprefix("0")
                entry = recall[0], precision[0]
                axes.annotate(name, entry, (4, -8), textcoords="offset points", size=7.5, color="#66707a")


def _limits(values: Sequence[float]) -> tuple[float, float]:
    margin = max(0.02, 0.15 * (max(values) - min(values)))
    return max(0.001, min(values) - margin), min(1, max(values) + margin)


def _size(tables: Tables) -> Figure:
    curves = {
        "The paper's forest": [(row["level"], row) for row in _levels(tables, "size")],
        f"The default {ENSEMBLE}": [(row["labels"], row) for row in tables["learning_curve"]],
    }
    figure = _figure(3.1)
    shown = {title: curve for title, curve in curves.items() if curve}
    panels = figure.subplots(
        1, len(shown), sharey=True, squeeze=False, width_ratios=[len(c) + 1 for c in shown.values()]
    )
    for axes, (title, curve) in zip(panels[0], shown.items(), strict=True):
        _bars(axes, [str(level) for level, _ in curve], [row for _, row in curve])
        axes.set(title=title, xlabel="Labelled candidates")
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


def _learners(tables: Tables) -> Figure:
    figure = _figure(3.1)
    left, right = figure.subplots(1, 2, sharey=True, width_ratios=[len(LEARNERS), 2])
    for axes, factor in ((left, "learner"), (right, "basic_score")):
        rows = _levels(tables, factor)
        _bars(axes, [row["level"] for row in rows], rows)
        axes.set_xlabel(factor.replace("_", " ").capitalize())
    figure.legend(*left.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


def _bars(axes: Axes, names: Sequence[str], rows: Sequence[Row]) -> None:
    for shift, (key, (label, colour)) in enumerate(_MEASURES.items(), -1):
        bars = axes.bar(
            np.arange(len(rows)) + 0.29 * shift, [row[key] for row in rows], 0.27, color=colour, label=label
        )
        axes.bar_label(bars, fmt=lambda value: f"{value:.2f}".removeprefix("0"), size=8, padding=2)
    axes.set_xticks(range(len(rows)), names)
    axes.tick_params(axis="x", length=0)
    axes.margins(y=0.1)
    axes.grid(axis="y")


def _overlap(tables: Tables) -> Figure:
    names = list(dict.fromkeys(row["first"] for row in tables["overlap"]))
    figure = _figure(1.5 + 0.29 * len(names))
    panels = figure.subplots(1, 2, sharey=True, gridspec_kw={"wspace": 0.06})
    for axes, key in zip(panels, ("right", "wrong"), strict=True):
        shares = np.reshape([row[key] for row in tables["overlap"]], (len(names), len(names)))
        edges = np.arange(len(names) + 1) - 0.5
        colours = "Blues" if key == "right" else "Oranges"
        axes.pcolormesh(
            edges,
            edges,
            np.ma.masked_where(np.eye(len(names), dtype=bool), shares),
            cmap=colours,
            vmin=0,
            vmax=1,
        )
        for (row, column), share in np.ndenumerate(shares):
            if row != column:
                ink = "white" if share > 0.62 else "black"
                axes.text(column, row, f"{100 * share:.0f}", ha="center", va="center", size=8.5, color=ink)
        axes.set_xticks(range(len(names)), names, rotation=40, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(len(names)), names)
        axes.set(title=f"{key.capitalize()} answers", ylim=(edges[-1], edges[0]))
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    return figure


def _ceiling(tables: Tables) -> Figure:
    rows = tables["ceiling"]
    figure = _figure(0.7 + 0.28 * len(rows))
    axes = figure.subplots()
    bars = axes.barh([row["stage"] for row in rows], [row["recall"] for row in rows], 0.66, color=_SKY)
    bars[-1].set_color(_BLUE)
    axes.bar_label(bars, fmt="%.3f", padding=4, size=8.5)
    axes.set(xlabel="Share of all labels", xlim=(0, 1.07))
    axes.invert_yaxis()
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    return figure


def _speed(tables: Tables) -> Figure:
    rows = tables["speed"]
    figure = _figure(2.9)
    axes = figure.subplots()
    axes.set_prop_cycle(color=[_BLUE, _ORANGE, _GREEN, _SKY, _RED, _GREY])
    speeds = [row["characters_per_second"] / 1000 for row in rows]
    for speed, row, marker in zip(speeds, rows, "osD^vPX*" * len(rows), strict=False):
        axes.plot(speed, row["f1"], marker, ms=8, mec="white", label=row["method"], clip_on=False)
    axes.set(xlabel="Thousand characters per CPU second", ylabel="F1")
    axes.set(xlim=(0, 1.1 * max(speeds)), ylim=(0, min(1, 0.05 + 1.1 * max(row["f1"] for row in rows))))
    axes.grid()
    figure.legend(loc="outside right center")
    return figure
