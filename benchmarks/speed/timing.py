"""Timers for this process and for fresh ones, and the rows that they are reported in."""

import gc
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from threadpoolctl import threadpool_limits

ROOT = Path(__file__).resolve().parents[2]
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"), "1")


@dataclass(frozen=True)
class Row:
    what: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None

    @property
    def missed(self) -> bool:
        too_low = self.at_least is not None and self.value < self.at_least
        return too_low or (self.at_most is not None and self.value > self.at_most)

    def __str__(self) -> str:
        figure = f"{self.value:,.0f}" if self.value >= 100 else f"{self.value:.3g}"
        bounds = [
            f"{sign} {bound:.4g}" for sign, bound in (("≥", self.at_least), ("≤", self.at_most)) if bound
        ]
        verdict = f"{bounds[0]}: {'MISSED' if self.missed else 'met'}" if bounds else ""
        return f"{self.what:<74}{figure:>8} {self.unit:<10}{verdict}".rstrip()


def cpu_seconds(run: Callable[[], object]) -> float:
    gc.collect()
    started = time.process_time()
    run()
    return time.process_time() - started


def side_by_side(runs: Mapping[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Each run's median CPU seconds after a warm-up. They take turns, so that all meet the same noise."""
    for run in runs.values():
        run()
    # Otherwise each run's garbage collections would walk the dictionaries of all the others.
    gc.collect()
    gc.freeze()
    try:
        with threadpool_limits(1):
            seconds = [[cpu_seconds(run) for run in runs.values()] for _ in range(rounds)]
    finally:
        gc.unfreeze()
    return dict(zip(runs, map(median, zip(*seconds, strict=True)), strict=True))


def in_new_process(
    probe: str,
    *arguments: object,
    one_thread: bool = True,
    first: Sequence[Path] = (ROOT,),
    variables: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """What a function of `probes` reports, with its process's `wall` seconds from launch to that report.

    It imports from the folders `first`, so that it can measure another revision.
    """
    command = [sys.executable, "-P", str(Path(__file__).with_name("probes.py")), probe, *map(str, arguments)]
    path = os.pathsep.join(filter(None, [*map(str, first), os.environ.get("PYTHONPATH")]))
    environment = os.environ | (ONE_THREAD if one_thread else {}) | dict(variables or {}, PYTHONPATH=path)
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # pip leaves bytecode; without it, imports are compiled
    launched = time.time()
    done = subprocess.run(command, cwd=first[0], env=environment, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{probe} failed:\n{done.stderr}")
    report = json.loads(done.stdout.splitlines()[-1])
    return report | {"wall": report["ended"] - launched}
