"""Every name, argument and option of release 0.1.0 still works. This `public_api.txt` is never rewritten."""

import ast
import inspect
from functools import reduce
from importlib import import_module
from pathlib import Path

import pytest

from ensemble import to_frame
from rysann import Annotation, Annotator, Document
from tests.test_public_api import MODULES, options

RELEASED = Path(__file__).with_name("public_api.txt").read_text("utf-8").splitlines()
# These defaults now stand for "that of the preset in force". Tests of the parameters hold what they mean.
FROM_THE_PRESET = ("rysann.Parameters", "rysann.Annotator")


def named(path):
    module = max((name for name in MODULES if path.startswith(f"{name}.")), key=len)
    names = path.removeprefix(f"{module}.").split(".")
    assert names[0] in import_module(module).__all__
    return reduce(getattr, names, import_module(module))


@pytest.mark.parametrize("line", [line for line in RELEASED if not line.startswith("rysann ")], ids=str)
def test_a_released_call(line):
    path, bracket, rest = line.partition("(")
    value = named(path)
    if not bracket:
        return
    old = ast.parse(f"def call({rest}: pass").body[0].args
    now = inspect.signature(value)
    public = [given for given in now.parameters.values() if given.name != "self" and given.name[0] != "_"]
    now = now.replace(parameters=public)
    positional, keywords = [a.arg for a in old.args], [a.arg for a in old.kwonlyargs]
    required = positional[: len(positional) - len(old.defaults)]
    assert list(now.bind(*positional).arguments.items()) == [(name, name) for name in positional]
    now.bind(**dict.fromkeys([*positional, *keywords]))
    now.bind(*required)
    assert not old.kwarg or any(given.kind is given.VAR_KEYWORD for given in now.parameters.values())
    for name, default in zip(
        positional[len(required) :] + keywords, old.defaults + old.kw_defaults, strict=True
    ):
        if not isinstance(default, ast.Name) and not (
            path in FROM_THE_PRESET and now.parameters[name].default is None
        ):
            assert now.parameters[name].default == ast.literal_eval(default), name


def test_the_released_options_and_their_defaults():
    def spellings(lines):
        for line in lines:
            words, _, default = line.partition(" = ")
            command, *flags = words.split(" -")
            yield from ((command, flag, default) for flag in flags or [""])

    released = set(spellings(line for line in RELEASED if line.startswith("rysann ")))
    assert released and not released - set(spellings(options()))


def test_an_annotation_unpacks_into_14_items():
    assert tuple(Annotation(*range(14))) == tuple(range(14))


def test_a_frame_of_annotations_joins_the_callers_table_of_questions():
    pandas = pytest.importorskip("pandas")
    table = pandas.DataFrame({"item_id": ["q1"], "form": ["Visit"], "question": ["Any asthma?"]})
    found = Annotator().annotate([Document(row.item_id, row.question) for row in table.itertuples()])
    joined = table.merge(to_frame(found, "pandas"), left_on="item_id", right_on="doc_id")
    assert joined[["form", "question", "concept_id"]].to_numpy().tolist() == [
        ["Visit", "Any asthma?", "HP:0002099"]
    ]
