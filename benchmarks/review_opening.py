"""How soon the review page shows a question, beside release 0.1.0: `python -m benchmarks.review_opening`.

The form is the 7,789 Leipzig criteria, with NCIt. It is opened once beforehand, so that the index is built
and the kernels are compiled. The time runs from the command's start, and is the server's CPU time.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.request import urlopen

import psutil

from benchmarks.service import COLUMNS, FORM, VOCABULARY
from benchmarks.speed.timing import ONE_THREAD, Row
from benchmarks.speed.workloads import Bench, Checkout


def fetched(address: str) -> dict[str, Any]:
    with urlopen(address) as answer:
        return json.load(answer)


def cpu_seconds(pid: int) -> float:
    server = psutil.Process(pid)
    return sum(sum(part.cpu_times()[:2]) for part in [server, *server.children()])


def seconds_until(checkout: Checkout) -> Iterator[float]:
    """The first question, and then the candidates of all."""
    with TemporaryDirectory() as folder:
        words = ["review", FORM, "--vocab", VOCABULARY, *COLUMNS, "--decisions", "review.sqlite", "--port", 0]
        command = [sys.executable, "-m", "ensemble.cli", *words]
        variables = os.environ | ONE_THREAD | checkout.variables
        variables["PYTHONPATH"] = os.pathsep.join(map(str, checkout.folders))
        with subprocess.Popen(
            list(map(str, command)), cwd=folder, env=variables, stderr=subprocess.PIPE, text=True
        ) as process:
            try:
                assert process.stderr
                page = next(found[0] for line in process.stderr if (found := re.search(r"http://\S+/", line)))
                assert fetched(f"{page}api/next")["question"]
                yield cpu_seconds(process.pid)
                # The release has no such count, since it opens only when all are ready.
                while (told := fetched(f"{page}api/progress")).get("ready", inf) < told["questions"]:
                    assert not told["problem"], told["problem"]
                    time.sleep(1)
                yield cpu_seconds(process.pid)
            finally:
                process.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the release and the caches are kept")
    bench = Bench(parser.parse_args().folder.absolute())
    for checkout in bench.checkouts:
        checkout.prepare()
        list(seconds_until(checkout))
    (first, whole), (released, _) = (list(seconds_until(checkout)) for checkout in bench.checkouts)
    print(Row("the first question", first, "CPU s"))
    print(Row("all candidates", whole, "CPU s"))
    print(Row("the first question, release 0.1.0", released, "CPU s"))
    print(Row("the first question / release 0.1.0", first / released, "×", at_most=1 / 3))


if __name__ == "__main__":
    main()
