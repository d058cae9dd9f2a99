"""Jobs that are measured in a process of their own. Each imports only what it needs. Linux only."""

import json
import sys
import time
from pathlib import Path
from typing import Any


def annotator(system: str, index: str) -> Any:
    from rysann import Annotator, Vocabulary

    if system == "core":
        return Annotator(Vocabulary.open(index))
    from ensemble import Ensemble

    return Ensemble(Vocabulary.open(index))


def build(source: str, index: str) -> dict[str, float]:
    from rysann.vocabulary.index_cache import build_store

    build_store(source, index)
    return {}


def first_annotation(system: str, index: str, text: str) -> dict[str, float]:
    if not annotator(system, index).annotate(text):
        raise SystemExit(f"nothing was found in {text!r}")
    return {}


def long_document(system: str, index: str, path: str) -> dict[str, float]:
    annotating, text = annotator(system, index), Path(path).read_text(encoding="utf-8")
    annotating.annotate(text[:20_000])
    started = time.process_time()
    annotating.annotate(text)
    return {"annotating": time.process_time() - started}


def command(*arguments: str) -> dict[str, float]:
    from ensemble.cli import main

    sys.argv = ["rysann", *arguments]
    try:
        main()
    except SystemExit as ending:
        if ending.code:
            raise
    return {}


def usage() -> dict[str, float]:
    """Private memory leaves out the pages of mapped files, which processes share; the peak includes them."""
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    private, peak = (int(status[field].split()[0]) * 1024 / 1e6 for field in ("RssAnon", "VmHWM"))
    return {"ended": time.time(), "cpu": time.process_time(), "private_mb": private, "peak_mb": peak}


if __name__ == "__main__":
    probes = {probe.__name__: probe for probe in (build, first_annotation, long_document, command)}
    print(json.dumps(probes[sys.argv[1]](*sys.argv[2:]) | usage()))  # type: ignore[operator]
