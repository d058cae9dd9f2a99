"""Characters a second on one core: beside the peers, on the UMLS-sized index, and through MongoDB."""

import shutil
import socket
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain

import pymongo

from benchmarks.speed import peers
from benchmarks.speed.timing import Row, cpu_seconds, side_by_side
from benchmarks.speed.workloads import Bench, Workload
from ensemble import Ensemble
from ensemble.members import spelling
from ensemble.members.shorthand import anomalies
from ensemble.vectors.encoder import shipped_encoder
from rysann import Annotator, Vocabulary
from rysann.text import memory, tokens
from rysann.vocabulary.index_cache import build_store

SYSTEMS = {"core": Annotator, "ensemble": Ensemble}
Runs = dict[str, Callable[[], object]]


def core(bench: Bench) -> Iterator[Row]:
    """The core beside OGER, FastHPOCR and pyahocorasick"""
    for workload in (bench.abstracts, bench.forms):
        names, folder = peers.read_names(workload.source), bench.subfolder(workload.source.name.split(".")[0])
        rivals = {
            "OGER": (peers.oger(names, folder, stemming=False), 3),
            "OGER with stems and abbreviations": (peers.oger(names, folder, stemming=True), 3),
            "FastHPOCR": (peers.fast_hpo_cr(names, folder), 1),
            "pyahocorasick": (peers.aho_corasick(names), 0.45),
        }
        yield from race("core", workload, rivals, bench.rounds)


def ensemble(bench: Bench) -> Iterator[Row]:
    """The default ensemble beside Gilda"""
    for workload, target in ((bench.abstracts, 9), (bench.forms, 9)):
        rivals = {"Gilda": (peers.gilda(peers.read_names(workload.source)), target)}
        yield from race("ensemble", workload, rivals, min(bench.rounds, 3), every=4)


def umls(bench: Bench) -> Iterator[Row]:
    """Speed on the synthetic index, beside speed on NCIt"""
    pairs = [
        (bench.synthetic("questions", 5000), bench.forms),
        (
            bench.synthetic("abstracts", 600),
            Workload("NCBI, NCIt", bench.forms.source, bench.abstracts.documents),
        ),
    ]
    for system, make in SYSTEMS.items():
        for pair in pairs:
            runs: Runs = {w.title: partial(make(w.vocabulary).annotate, w.documents) for w in pair}
            seconds = side_by_side(runs, bench.rounds)
            large, small = (workload.characters / seconds[workload.title] for workload in pair)
            yield Row(f"{pair[0].title}: {system}", large / 1000, "k chars/s")
            yield Row(f"{pair[1].title}: {system}", small / 1000, "k chars/s")
            yield Row(f"{pair[0].title} / {pair[1].title}: {system}", large / small, "×", at_least=1 / 3)


def mongo(bench: Bench) -> Iterator[Row]:
    """MongoDB on loopback, warm, beside the embedded store"""
    if shutil.which("mongod") is None:
        print("Skipped: mongod is not on PATH")
        return
    with _mongod() as uri:
        for workload in (bench.abstracts, bench.forms):
            stores = {"embedded": workload.vocabulary, "mongo": Vocabulary(build_store(workload.source, uri))}
            for system, make in SYSTEMS.items():
                runs: Runs = {
                    name: partial(make(v).annotate, workload.documents) for name, v in stores.items()
                }
                if runs["embedded"]() != runs["mongo"]():
                    raise SystemExit(f"{workload.title}: the {system} finds other things through MongoDB")
                seconds = side_by_side(runs, bench.rounds)
                what = f"{workload.title}: {system}, MongoDB / embedded, same output"
                yield Row(what, seconds["embedded"] / seconds["mongo"], "×", at_least=0.2)


def batches(bench: Bench) -> Iterator[Row]:
    """One document a call, beside all in one call"""
    for workload in (bench.abstracts, bench.forms, bench.synthetic("questions", 1000)):
        for system, make in SYSTEMS.items():
            annotate, documents = make(workload.vocabulary).annotate, workload.documents
            together, apart = annotate(documents), []
            seconds = cpu_seconds(partial(apart.extend, chain.from_iterable(map(annotate, documents))))
            if apart != together:
                raise SystemExit(f"{workload.title}: the {system} finds other things in batches of one")
            what = f"{workload.title}: {system}, one document a call, same output"
            yield Row(what, 1000 * seconds / len(documents), "ms")


def race(
    system: str, workload: Workload, rivals: dict[str, tuple[peers.Peer, float]], rounds: int, every: int = 1
) -> Iterator[Row]:
    """A slow peer reads one document in `every`, and its time is scaled by their characters."""
    sample = workload.documents[::every]
    ours = partial(SYSTEMS[system](workload.vocabulary).annotate, workload.documents)

    def with_no_word_cached() -> object:
        forget()
        return ours()

    def over_all(peer: peers.Peer) -> list[list]:
        return [peer(document.text) for document in sample]

    # A second pass would find every word's forms cached, which flatters us. So the first pass is judged.
    runs: Runs = {system: with_no_word_cached, f"{system}, words cached": ours}
    runs |= {name: partial(over_all, peer) for name, (peer, _) in rivals.items()}
    seconds = side_by_side(runs, rounds)
    for name in rivals:
        seconds[name] *= workload.characters / sum(len(document.text) for document in sample)
    for name, spent in seconds.items():
        yield Row(f"{workload.title}: {name}", workload.characters / spent / 1000, "k chars/s")
    for name, (_, target) in rivals.items():
        yield Row(
            f"{workload.title}: {system} / {name}", seconds[name] / seconds[system], "×", at_least=target
        )


def forget() -> None:
    """All that is kept from one call to the next about a text's words and clauses."""
    tokens._word_forms.cache_clear()
    shipped_encoder()._vector.cache_clear()
    spelling._respelled.clear()
    memory.forget()
    anomalies._words.cache_clear()


@contextmanager
def _mongod() -> Iterator[str]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        command = ["mongod", "--dbpath", folder, "--bind_ip", "127.0.0.1", "--port", str(port)]
        with subprocess.Popen([*command, "--nounixsocket"], stdout=subprocess.DEVNULL) as server:
            try:
                with pymongo.MongoClient[dict]("127.0.0.1", port) as client:
                    client.admin.command("ping")
                yield f"mongodb://127.0.0.1:{port}/speed"
            finally:
                server.kill()
