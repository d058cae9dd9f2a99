"""Kernels give the same in Python as compiled, and run whatever the state of their cache."""

import os
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from ensemble import Ensemble
from rysann.arrays import kernel
from rysann.formats import read_documents
from rysann.kernels import interpreter
from rysann.kernels.dispatch import Kernel

ROOT = Path(__file__).parents[2]
MODULE = """
import logging, sys
import numpy as np
from rysann.arrays import kernel

@kernel
def total(values):
    found = 0
    for value in values:
        found += value
    return found

logging.basicConfig(level="INFO")
print(total(np.arange(int(sys.argv[1]))))
"""


def bits(result):
    if isinstance(result, tuple):
        return tuple(map(bits, result))
    result = np.asarray(result)
    return result.dtype, result.shape, result.tobytes()


def in_python(function, *arguments):
    with patch.object(interpreter, "STEPS", 2_000_000):
        return interpreter.Interpreted(function.__wrapped__)(*arguments)


def test_every_kernel_of_the_ensemble_gives_the_same_in_python(monkeypatch):
    ensemble, compiled, compared = Ensemble(), Kernel.__call__, set()

    def both(self, *arguments):
        expected = compiled(self, *arguments)
        try:
            found = in_python(self, *arguments)
        except Exception:
            return expected
        assert bits(found) == bits(expected), self.__name__
        compared.add(self.__name__)
        return expected

    monkeypatch.setattr(Kernel, "__call__", both)
    texts = [document.text for document in read_documents(ROOT / "examples" / "test.csv")][:12]
    for text in [*texts, "NO HISTORY OF SEIZURES. Atrial septal defect (ASD); ASD, β-cell astma or 3 cysts"]:
        ensemble.annotate(text)
    assert {
        "_scan",
        "_best_names",
        "_score",
        "_nearest_words",
        "_greatest",
        "_trimmed",
        "_spread",
        "_find",
    } <= compared


@kernel
def mixed(small, single, flags):
    found = np.zeros((len(small), 4))
    for row in range(len(small)):
        total = 0.1
        total += single[row] * single[0]
        found[row, 0], found[row, 1] = small[row] * small[0] + np.int8(small[row] * 3), flags[row] + flags[0]
        found[row, 2], found[row, 3] = total, np.sqrt(single[row]) + max(single[0], 0.5) * single[row]
    return found


@given(arrays(np.int16, 5), arrays(np.float32, 5, elements=st.floats(0, 64, width=32)), arrays(bool, 5))
def test_narrow_numbers_widen_as_in_numba(small, single, flags):
    assert bits(in_python(mixed, small, single, flags)) == bits(mixed(small, single, flags))


@kernel
def count_up(values):
    for row in range(len(values)):
        values[row] += 1


def test_python_leaves_the_arguments_as_they_were_when_it_gives_up():
    values = np.zeros(3)
    with pytest.raises(ValueError, match="read-only"):
        in_python(count_up, values)
    count_up(values)
    assert values.tolist() == [1, 1, 1]


@pytest.fixture
def compiles(tmp_path):
    """Whether a new process compiles to add so many numbers."""
    (tmp_path / "job.py").write_text(MODULE)
    inherited = {name: value for name, value in os.environ.items() if not name.endswith(("_CACHE", "_DIR"))}

    def run(count, **environment):
        command = [sys.executable, tmp_path / "job.py", str(count)]
        done = subprocess.run(command, env=inherited | environment, capture_output=True, text=True)
        assert (done.returncode, done.stdout) == (0, f"{sum(range(count))}\n"), done.stderr
        return "Compiling" in done.stderr

    return run


def test_only_a_large_job_compiles_and_a_cache_cut_short_is_made_again(compiles, tmp_path):
    assert not compiles(10)
    assert compiles(10_000)
    for suffix in ("nbi", "nbc"):
        (path,) = tmp_path.glob(f"__pycache__/*.{suffix}")
        path.write_bytes(path.read_bytes()[:50])
        assert compiles(10_000)
    assert not compiles(10_000)


@pytest.mark.skipif(sys.platform != "linux", reason="the home folder is set as on Linux")
def test_nothing_writable_but_the_temporary_folder(compiles, tmp_path):
    # Files stand in the way of the folders, since permissions do not stop root.
    for name in ("__pycache__", "home"):
        (tmp_path / name).touch()
    (tmp_path / "terms.csv").write_text("id,name\nX:1,asthma\n")
    with (tmp_path / "job.py").open("a") as job:
        print(
            f"import rysann\nassert len(rysann.Vocabulary.open({str(tmp_path / 'terms.csv')!r})) == 1",
            file=job,
        )
    places = {
        "HOME": str(tmp_path / "home"),
        "XDG_CACHE_HOME": str(tmp_path / "home"),
        "TMPDIR": str(tmp_path),
    }
    assert compiles(10_000, **places)
    assert not compiles(10_000, **places)
    (spare,) = tmp_path.glob("rysann-*")
    assert len(list(spare.glob("indexes/*"))) == 1
    spare.chmod(0o777)
    assert compiles(10_000, **places), "code must not be loaded from a folder that others can write in"
