"""One contract for both stores, and what is particular to MongoDB, with a real mongod on loopback."""

import json
import logging
import shutil
import signal
import socket
import subprocess
import time
import traceback
import uuid
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from multiprocessing import get_context
from operator import methodcaller

import numpy as np
import pymongo
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rysann
from rysann.errors import InputError
from rysann.vocabulary.index_cache import build_store, open_store
from rysann.vocabulary.mongo import MongoStore, publish
from rysann.vocabulary.store import EmbeddedStore, write_index
from rysann.vocabulary.vocabulary import Vocabulary

LONG = 300_001
ARRAYS = {
    "long": np.arange(1, LONG + 1, dtype=np.int64),
    "bytes": (np.arange(5 * LONG) % 255 + 1).astype(np.uint8),
    "short.$": np.array([0.5, 1.5], np.float32),
    "empty": np.empty(0, np.int32),
}


@contextmanager
def mongod(folder, *options):
    if shutil.which("mongod") is None:
        pytest.skip("mongod is not on PATH")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = ["mongod", "--dbpath", folder, "--bind_ip", "127.0.0.1", "--port", str(port), "--nounixsocket"]
    process = subprocess.Popen(
        [*command, "--wiredTigerCacheSizeGB", "0.25", *options], stdout=subprocess.DEVNULL
    )
    try:
        with pymongo.MongoClient("127.0.0.1", port, serverSelectionTimeoutMS=60_000) as client:
            client.admin.command("ping")
        yield process, f"127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()


@pytest.fixture(scope="module")
def new_uri(tmp_path_factory):
    with mongod(tmp_path_factory.mktemp("mongod")) as (_, host):
        yield lambda: f"mongodb://{host}/{uuid.uuid4().hex}"


@pytest.fixture(scope="module")
def embedded(tmp_path_factory):
    path = tmp_path_factory.mktemp("stores") / "arrays.index"
    write_index(path, ARRAYS.items(), {"title": "$toy"})
    return EmbeddedStore(path)


@pytest.fixture(scope="module", params=["embedded", "mongo", "mongo that keeps nothing"])
def serve(request):
    """Gives a function that opens a store anew, with the content of an embedded one."""

    def serve(store):
        if request.param == "embedded":
            return lambda: EmbeddedStore(store.path)
        uri = request.getfixturevalue("new_uri")()
        publish(store, uri)
        return lambda: MongoStore(uri) if request.param == "mongo" else MongoStore(uri, cache_bytes=0)

    return serve


@pytest.fixture(scope="module")
def opened(serve, embedded):
    return serve(embedded)


def whole(store, name="long"):
    return store.read(name, np.array([0]), np.array([store.header["arrays"][name]["length"]]))


def test_header_and_whole_arrays(opened):
    store = opened()
    assert (store.header["format"], store.header["title"]) == (1, "$toy")
    for name, array in ARRAYS.items():
        found = whole(store, name)
        assert found.dtype == array.dtype and np.array_equal(found, array) and not found.flags.writeable


RANGES = st.lists(
    st.tuples(st.integers(0, LONG), st.sampled_from([0, 1, 2, 2047, 2048, 2049, 40_000])), max_size=6
)


@given(st.sampled_from(["long", "bytes"]), st.lists(RANGES, max_size=3), st.sampled_from(["i4", "i8", "u8"]))
def test_asked_ranges_are_filled_and_stay_so(opened, name, reads, dtype):
    store, views = opened(), []
    for ranges in reads:
        starts, lengths = np.array(ranges, dtype).reshape(-1, 2).T
        views.append(store.read(name, starts, np.minimum(starts + lengths, LONG)))
    for view, ranges in zip(views, reads, strict=True):
        assert len(view) == len(ARRAYS[name])
        for start, length in ranges:
            asked = slice(start, min(start + length, LONG))
            assert np.array_equal(view[asked], ARRAYS[name][asked])


def test_threads(opened):
    store = opened()
    places = np.random.default_rng(0).integers(0, LONG, (60, 5))
    with ThreadPoolExecutor(6) as pool:
        found = list(pool.map(lambda at: store.read("long", at, at + 1)[at], places))
    assert np.array_equal(found, places + 1)


@pytest.fixture(scope="module")
def worker():
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        yield pool


def test_a_store_can_be_sent_to_a_worker(opened, worker):
    read = methodcaller("read", "long", np.array([7000]), np.array([7001]))
    assert worker.submit(read, opened()).result()[7000] == 7001


def test_annotations_do_not_depend_on_the_store(serve):
    texts = [
        "Atrial fibrillation (AF) and asthma. AF recurred, with no seizures.",
        "ASD with a heart murmur and a ventricular septal defect. ASD with delayed speech.",
        "History of chronic kidney disease?",
    ]
    hpo = open_store()
    expected = [rysann.Annotator(Vocabulary(hpo)).annotate(text) for text in texts]
    annotator = rysann.Annotator(Vocabulary(serve(hpo)()))
    assert all(expected) and [annotator.annotate(text) for text in texts] == expected


def test_publishing_and_copying_back(new_uri, tmp_path):
    uri = new_uri()
    (tmp_path / "terms.csv").write_text("X:1,zorbosis\nX:2,zorblimab\n")
    build_store([tmp_path / "terms.csv"], uri, roots=["X:1"])
    for store in (open_store(uri, roots=["X:1"]), build_store([uri], tmp_path / "copy.index")):
        assert Vocabulary(store).lookup("zorbosis") and not Vocabulary(store).lookup("zorblimab")
    with pytest.raises(InputError, match="rebuild it"):
        open_store(uri, roots=["X:2"])


def test_readers_never_see_a_half_published_index(new_uri, embedded):
    uri = new_uri()
    first = publish(embedded, uri)

    class Interrupted:
        header = embedded.header

        def read(self, name, starts, ends):
            assert MongoStore(uri).generation == first.generation
            if name == "empty":
                raise KeyboardInterrupt
            return embedded.read(name, starts, ends)

    with pytest.raises(KeyboardInterrupt):
        publish(Interrupted(), uri)
    assert np.array_equal(whole(MongoStore(uri)), ARRAYS["long"])


def test_one_old_generation_is_kept(new_uri, embedded):
    uri = new_uri()
    first = publish(embedded, uri)
    publish(embedded, uri)
    assert np.array_equal(whole(first), ARRAYS["long"])
    publish(embedded, uri)
    with pytest.raises(InputError, match="has since been replaced"):
        whole(first, "bytes")
    with pymongo.MongoClient(uri) as client:
        assert len(client.get_database().list_collection_names()) == 3


def test_nothing_published_and_newer_formats(new_uri, embedded):
    uri = new_uri()
    with pytest.raises(InputError, match="no index is published"):
        MongoStore(uri)
    for change in ({"header": json.dumps({"format": 99})}, {"format": 99}):
        publish(embedded, uri)
        with pymongo.MongoClient(uri) as client:
            client.get_database().rysann_index.update_one({}, {"$set": change})
        with pytest.raises(InputError, match="format 99"):
            MongoStore(uri)


def fails(action, message):
    started = time.monotonic()
    with pytest.raises(InputError, match=message) as caught:
        action()
    assert time.monotonic() - started < 8
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))
    assert caught.value.__context__ is None


def test_passwords_and_a_lost_server(embedded, tmp_path, caplog):
    caplog.set_level(logging.DEBUG, "rysann")
    with mongod(tmp_path, "--auth") as (process, host):
        with pymongo.MongoClient(host) as client:
            client.admin.command("createUser", "ada", pwd="hunter2@", roles=["root"])
        uri = f"mongodb://ada:hunter2%40@{host}/terms?authSource=admin"
        store = publish(embedded, uri)
        assert np.array_equal(whole(store), ARRAYS["long"])
        assert repr(store) == f"MongoStore('mongodb://{host}/terms')"
        fails(lambda: MongoStore(uri.replace("%40", "x")), "user name or password")
        fails(lambda: MongoStore(f"mongodb://{host}/terms"), "does not allow")
        for wrong in ("hunter2@", "1/hunter2", "hunter2?", "hunter2%"):
            fails(partial(MongoStore, uri.replace("hunter2%40", wrong)), "percent-encode")
        process.send_signal(signal.SIGSTOP)
        fails(lambda: whole(store, "bytes"), "does not answer")
        process.kill()
        fails(lambda: open_store(uri + "&timeoutMS=200"), "does not answer")
    assert "hunter2" not in caplog.text
