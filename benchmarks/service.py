"""Latency of the review page and throughput of the service: `python -m benchmarks.service`.

Both run as `rysann` processes with NCIt, on the Leipzig eligibility criteria. The client shares their cores.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import numpy as np
import psutil

from rysann.formats import read_documents
from training.datasets import DATA

FORM = DATA / "forms" / "leipzig-ec-unlabelled.csv"
COLUMNS = ("--id-column", "accession", "--text-column", "prop_value")
VOCABULARY = DATA / "vocabularies" / "ncit.obo.gz"


@contextmanager
def server(*arguments: object) -> Iterator[tuple[int, psutil.Process]]:
    command = [sys.executable, "-m", "ensemble.cli", *arguments, "--vocab", VOCABULARY, "--port", 0]
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr
            port = next(int(found[1]) for line in process.stderr if (found := re.search(r":(\d+)/", line)))
            seconds = time.perf_counter() - start
            print(f"\n{arguments[0]}: ready in {seconds:.1f} s, load {os.getloadavg()[0]:.1f}")
            yield port, psutil.Process(process.pid)
        finally:
            process.terminate()


def call(connection: HTTPConnection, path: str, body: object = None) -> tuple[Any, float]:
    """The answer, and the milliseconds that it took."""
    start = time.perf_counter()
    content = None if body is None else json.dumps(body).encode()
    connection.request("POST" if content else "GET", path, content, {"Content-Type": "application/json"})
    response = connection.getresponse()
    answer = json.load(response)
    if response.status != 200:
        raise RuntimeError(answer)
    return answer, 1000 * (time.perf_counter() - start)


def review(decisions: int) -> None:
    """A decision four times a second, with a search typed after each. Some searches end in a new code."""
    chance, times, during = random.Random(0), defaultdict(list), []
    with (
        tempfile.TemporaryDirectory() as folder,
        server("review", FORM, *COLUMNS, "--decisions", Path(folder, "review.sqlite")) as (port, process),
    ):
        connection = HTTPConnection("127.0.0.1", port)
        call(connection, "/api/next?order=informative")  # It waits for all candidates.
        rounds, start = set(), time.perf_counter()
        for turn in range(decisions):
            request, took = call(connection, "/api/next?order=informative")
            times["next candidate"].append(took)
            question = request["question"]
            asked = next(candidate for candidate in question["candidates"] if candidate["asked"])
            verdicts = {asked["id"]: "accept" if chance.random() < asked["probability"] else "reject"}
            body = {"question": question["key"], "verdicts": verdicts, "route": request["route"]}
            answer, took = call(connection, "/api/decisions", body)
            times["decision"].append(took)
            rounds.add(answer["progress"]["trained_on"])
            times["list"].append(call(connection, f"/api/questions?around={question['key']}")[1])
            words = " ".join(question["text"].split()[chance.randrange(2) :]) or question["text"]
            found, took = call(connection, "/api/search?" + urlencode({"q": words[: chance.randint(1, 25)]}))
            times["search"].append(took)
            during.append(call(connection, "/api/progress")[0]["training"])
            if found and turn % 20 == 19:
                added = {
                    "question": question["key"],
                    "verdicts": {found[-1]["id"]: "accept"},
                    "route": "search",
                }
                times["decision"].append(call(connection, "/api/decisions", added)[1])
            time.sleep(0.25)
        seconds = (time.perf_counter() - start) / max(len(rounds) - 1, 1)
        memory = sum(part.memory_info().rss for part in [process, *process.children()]) / 1e6
        questions = answer["progress"]["questions"]
        print(f"{questions:,} questions, {memory:,.0f} MB, a new model every {seconds:.1f} s")
        print(f"retraining ran during {np.mean(during):.0%} of the turns")
        for name, taken in times.items():
            print(
                "{:15} median {:5.1f} ms, p95 {:5.1f} ms, most {:5.1f} ms".format(
                    name, *np.percentile(taken, [50, 95, 100])
                )
            )


def service(requests: int) -> None:
    texts = [d.text for d in read_documents(FORM, id_column="accession", text_column="prop_value")]
    random.Random(0).shuffle(texts)
    with server("serve") as (port, process):

        def client(share: list[str]) -> list[float]:
            connection = HTTPConnection("127.0.0.1", port)
            return [call(connection, "/api/annotate", {"text": text})[1] for text in share]

        for clients in (1, 4, 16, 64):
            start, used = time.perf_counter(), sum(process.cpu_times()[:2])
            with ThreadPoolExecutor(clients) as threads:
                taken = sum(threads.map(client, [texts[k:requests:clients] for k in range(clients)]), [])
            rate = len(taken) / (time.perf_counter() - start)
            cost = 1000 * (sum(process.cpu_times()[:2]) - used) / len(taken)
            median, slow = np.percentile(taken, [50, 95])
            print(
                f"{clients:2} clients: {rate:5.0f} requests/s, "
                f"median {median:.1f} ms, p95 {slow:.1f} ms, {cost:.1f} CPU ms each"
            )
        batch = {"documents": [{"text": text} for text in texts[:1000]]}
        took = call(HTTPConnection("127.0.0.1", port), "/api/annotate/batch", batch)[1]
        print(f"a batch of 1,000: {took:.0f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--decisions", type=int, default=300, help="0 leaves out the review page")
    parser.add_argument("--requests", type=int, default=2000, help="0 leaves out the service")
    options = parser.parse_args()
    if options.decisions:
        review(options.decisions)
    if options.requests:
        service(options.requests)
