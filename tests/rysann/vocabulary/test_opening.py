import logging
import os
import subprocess
import sys

import pytest

from rysann.errors import InputError
from rysann.vocabulary import index_cache
from rysann.vocabulary.index_cache import build_store, open_store
from rysann.vocabulary.vocabulary import Vocabulary

TABLE = "id,name,parents\nX:1,disorder,\nX:2,zorbosis,X:1\nX:3,zorblimab,\n"


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setenv("RYSANN_CACHE", str(tmp_path / "cache"))
    (tmp_path / "terms.csv").write_text(TABLE)
    return tmp_path / "terms.csv"


def knows(store, name):
    return bool(Vocabulary(store).lookup(name))


def test_a_source_is_indexed_once(source):
    first = open_store(source).path
    built = first.stat().st_ino
    assert open_store([str(source)]).path == first and first.stat().st_ino == built


def test_an_older_revision_is_built_again_and_removed(source, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr("rysann.vocabulary.build.BUILD_REVISION", 2)
        older.setattr(index_cache, "READER_REVISION", 2)
        whole, part = open_store(source).path, open_store(source, roots=["X:1"]).path
    present = open_store(source).path
    assert present != whole and set(present.parent.iterdir()) == {present, part}


def test_other_content_or_filters_get_another_index(source):
    assert knows(open_store(source), "zorblimab")
    assert not knows(open_store(source, roots=["X:1"]), "zorblimab")
    before = source.stat()
    source.write_text(TABLE.replace("zorblimab", "quuxlimab"))
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert knows(open_store(source), "quuxlimab")


def test_a_file_added_to_a_folder_is_noticed(source):
    folder = source.parent / "terms"
    folder.mkdir()
    source.rename(folder / "a.csv")
    assert not knows(open_store(folder), "quuxlimab")
    (folder / "b.csv").write_text("X:4,quuxlimab\n")
    assert knows(open_store(folder), "quuxlimab")


def test_a_damaged_cache_is_built_again(source):
    cached = open_store(source).path
    cached.write_bytes(cached.read_bytes()[:100])
    assert knows(open_store(source), "zorbosis")


def test_rival_first_builds_and_then_a_hit_without_polars(source):
    code = "import sys; from ensemble import Ensemble; Ensemble(sys.argv[1]); print('polars' in sys.modules)"
    command = [sys.executable, "-c", code, str(source)]
    rivals = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [rival.wait() for rival in rivals] == [0, 0]
    assert subprocess.check_output(command, text=True).strip() == "False"
    assert len(list((index_cache.cache_folder() / "indexes").iterdir())) == 1


def test_a_ready_index_accepts_only_its_own_filters(source):
    index = source.with_name("terms.index")
    build_store([source], index, roots=["X:1"])
    assert knows(open_store(index), "zorbosis") and knows(open_store(index, roots=["x_1"]), "zorbosis")
    for filters in ({"roots": ["X:2"]}, {"types": ["T047"]}, {"language": "FRE"}):
        with pytest.raises(InputError, match="rebuild it"):
            open_store(index, **filters)
    with pytest.raises(InputError, match="cannot be joined"):
        open_store([index, source])


def test_a_failed_build_loses_nothing(source):
    index = source.with_name("terms.index")
    build_store([source], index)
    with pytest.raises(InputError, match="root"):
        build_store([source], index, roots=["X:9"])
    with pytest.raises(InputError, match="not overwritten"):
        build_store([index], source)
    assert knows(open_store(index), "zorblimab") and source.read_text() == TABLE


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("nothing.obo", "no such file"),
        ("ncit", "vocab download ncit"),
        ("mongo://me:secret@/db", "^a vocabulary's"),
    ],
)
def test_what_is_not_there(source, given, message):
    with pytest.raises(InputError, match=message):
        open_store(given)


def test_the_default_is_hpo(caplog):
    with caplog.at_level(logging.INFO, "rysann"):
        assert knows(open_store(), "asthma")
    assert "only phenotypes" in caplog.text and "download ncit" in caplog.text


def test_a_cache_folder_that_cannot_be_made_is_named_with_the_remedy(tmp_path, monkeypatch):
    # A file stands in the way, since permissions do not stop root.
    (tmp_path / "home").touch()
    monkeypatch.delenv("RYSANN_CACHE")
    monkeypatch.setattr("platformdirs.user_cache_dir", lambda *_, **__: str(tmp_path / "home" / "cache"))
    (tmp_path / "terms.csv").write_text("id,name\nX:1,asthma\n")
    with pytest.raises(InputError, match="cannot make the cache folder.*set RYSANN_CACHE"):
        index_cache.open_store(tmp_path / "terms.csv")
