"""Index files that are damaged, or that cannot be replaced."""

import os
from pathlib import Path

import numpy as np
import pytest

from ensemble.cli import main
from rysann import InputError, Vocabulary
from rysann.vocabulary.mongo.server import Server
from rysann.vocabulary.store import EmbeddedStore, write_index

STORED = Path(__file__).parent / "stored"


def zeroed(path, start, end):
    data = bytearray(path.read_bytes())
    data[start:end] = bytes(end - start)
    return bytes(data)


@pytest.mark.parametrize("is_released", [False, True])
@pytest.mark.parametrize("tenth", range(1, 7))
def test_a_zeroed_middle_is_refused(tmp_path, is_released, tenth):
    path = tmp_path / "a.index"
    Vocabulary.build(STORED / "terms.csv", path)
    sound = STORED / "format-1.index" if is_released else path
    size = sound.stat().st_size
    (tmp_path / "b.index").write_bytes(zeroed(sound, size * tenth // 10, size * (tenth + 2) // 10))
    with pytest.raises(InputError, match="damaged"):
        Vocabulary.open(tmp_path / "b.index")


def test_a_large_index_is_sampled_and_vocab_info_reads_all_of_it(tmp_path, capsys):
    facts = {"title": "a", "release": "", "concepts": 1, "names": 1, "widths": {}}
    write_index(sound := tmp_path / "a.index", [("ones", np.ones(20 << 20, np.uint8))], facts)
    assert main(["vocab", "info", str(sound)]) == 0
    (wide := tmp_path / "wide.index").write_bytes(zeroed(sound, 9 << 20, 10 << 20))
    with pytest.raises(InputError, match="damaged"):
        EmbeddedStore(wide)
    (narrow := tmp_path / "narrow.index").write_bytes(zeroed(sound, 5000, 5001))
    EmbeddedStore(narrow)
    assert main(["vocab", "info", str(narrow)]) == 2 and "damaged" in capsys.readouterr().err
    with pytest.raises(InputError, match="damaged"):
        Vocabulary.build(narrow, tmp_path / "copy.index")


@pytest.fixture
def windows(monkeypatch):
    """A rival puts the same index in place first and maps it, so that it cannot be replaced."""

    def replace(source, target):
        if not os.path.exists(target):
            os.rename(source, target)
        raise PermissionError(13, "Access is denied")

    return lambda: monkeypatch.setattr(os, "replace", replace)


def test_an_index_in_use_on_windows(tmp_path, windows):
    Vocabulary.build(STORED / "terms.csv", index := tmp_path / "a.index")
    (other := tmp_path / "other.csv").write_text(f"Y:1,zorblimab {tmp_path.name} {os.getpid()}\n")
    windows()
    with pytest.raises(InputError, match=r"a\.index: cannot replace this index.*end the programs"):
        Vocabulary.build(other, index)
    assert Vocabulary.build(index, index).lookup("aspirin")
    assert len(Vocabulary.open(other)) == 1


def test_a_mongodb_uri_may_have_an_at_sign_in_an_option():
    # Nothing connects until a request is made.
    assert (
        Server("mongodb://ada:pw@localhost/terms?appName=ada@lab&w=1").address == "mongodb://localhost/terms"
    )
    with pytest.raises(InputError, match="percent-encode"):
        Server("mongodb://ada:1/hunter?2@localhost/terms")
