"""Round trips: export, answer in the tool's format from the exported files alone, and read that back."""

import os
import re
import shlex
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ensemble.tools import export_for, read_tool, read_tool_content
from rysann.documents import Document
from rysann.errors import InputError

FORM = [
    Document("I.1|a/b", "β-blocker 🙂 for asthma?"),
    Document("../Größe 100%", "Café | cough\r\n\r\nor asthma"),
    Document("Age", "  asthma"),
    Document("AGE", "“asthma”"),
    Document("blank", " "),
]
EXPECTED = [(d.id, d.text.index("asthma"), "asthma") for d in FORM[:-1]]
NOBLE_HEADER = "Document\tMatched Term\tCode\tConcept Name\tSemantic Type\tAnnotations\n"


def mmi(doc_id, text):
    return f'{doc_id}|MMI|5|N|C1|[dsyn]|["N"-tx-1-"asthma"-noun-0]|TX|{text.index("asthma")}/6|\n'


def xmi(doc_id, text):
    at, sofa = text.index("asthma"), text.replace('"', "&quot;").replace("\n", "&#10;")
    return (
        f'<x:XMI xmlns:x="http://www.omg.org/XMI">'
        f'<DocumentID documentID="{doc_id}"/><Concept x:id="2" cui="C1"/>'
        f'<Sofa x:id="1" sofaString="{sofa}"/>'
        f'<M sofa="1" begin="{at}" end="{at + 6}" ontologyConceptArr="2"/></x:XMI>'
    )


def a1(text):
    return f"T0\tDISO {text.index('asthma')} {text.index('asthma') + 6}\tasthma\nN0\tReference T0 C1\tasthma"


def found_in(path):
    tool = read_tool(path, FORM, None)
    assert tool.report.unplaced == 0
    return [(a.doc_id, a.start, a.text) for a in tool.annotate(FORM)]


def test_metamap(tmp_path):
    words = shlex.split(export_for("MetaMap", FORM, tmp_path / "my $form; 1"))
    assert words == ["metamap", "--sldiID", "-N", f"{tmp_path}/my $form; 1", f"{tmp_path}/my $form; 1.mmi"]
    with open(words[-2], encoding="ascii") as lines, open(words[-1], "w") as output:
        output.writelines(mmi(*line.split("|")) for line in lines)
    assert found_in(words[-1]) == EXPECTED


@pytest.mark.parametrize(
    ("tool", "option", "answer"),
    [
        ("metamaplite", None, lambda file, text: (f"{file.stem}.mmi", mmi("00000000.tx", text))),
        ("cTAKES", "--xmiOut", lambda file, text: (f"{file.name}.xmi", xmi(file.stem, text))),
        ("neji", "-o", lambda file, text: (f"{file.stem}.a1", a1(text))),
        (
            "NOBLE Coder",
            "-output",
            lambda file, text: ("RESULTS.tsv", f"{file.name}\tx\tC1\tN\tT\tasthma/{text.index('asthma')}\n"),
        ),
    ],
)
def test_tools_that_take_a_folder(tmp_path, tool, option, answer):
    words = shlex.split(export_for(tool, FORM, tmp_path / "my form"))
    output = tmp_path / (words[words.index(option) + 1] if option else "my form")
    output.mkdir(exist_ok=True)
    if option == "-output":
        (output / "RESULTS.tsv").write_text(NOBLE_HEADER)
    files = sorted((tmp_path / "my form").glob("*.txt"))
    assert len({file.name.lower() for file in files}) == 4
    if not option:
        assert sorted((tmp_path / words[1].partition("=")[2]).read_text().splitlines()) == list(
            map(str, files)
        )
    for file in files:
        name, content = answer(file, file.read_text("ascii"))
        with (output / name).open("a") as written:
            written.write(content)
    assert found_in(output) == EXPECTED


@pytest.mark.skipif(not shutil.which("oger"), reason="OGER is not installed")
def test_the_printed_command_runs_the_real_oger(tmp_path):
    terms = tmp_path / "terms.tsv"
    terms.write_text("C0004096\tdemo\tX1\tasthma\tasthma\tdisease\n")
    command = export_for("oger", FORM, tmp_path / "my form")
    subprocess.run(command, shell=True, check=True, env=os.environ | {"OGER_TERMLIST": str(terms)})
    assert found_in(tmp_path / "my form-oger") == EXPECTED


@given(st.text(min_size=1, max_size=12), st.text(max_size=20))
def test_any_id_and_text_survive(tmp_path_factory, doc_id, before):
    documents = [Document(doc_id, f"{before} asthma"), Document("another document", "cough")]
    path = tmp_path_factory.getbasetemp() / "any-id.txt"
    export_for("metamap", documents, path)
    key, text = path.read_text("ascii").split("\n")[0].split("|")
    assert re.fullmatch(r"[\w%-]+", key)
    tool = read_tool_content(mmi(key, text), documents, None, "tool")
    assert [(a.doc_id, a.start) for a in tool.annotate(documents)] == [(doc_id, len(before) + 1)]


def test_a_new_export_replaces_an_old_one_but_nothing_else(tmp_path):
    export_for("ctakes", FORM, tmp_path / "in")
    export_for("ctakes", [Document("1", "rash")], tmp_path / "in")
    assert [file.name for file in (tmp_path / "in").glob("*.txt")] == ["1.txt"]
    (tmp_path / "in" / "mine.txt").write_text("keep")
    with pytest.raises(InputError, match="name a new folder"):
        export_for("ctakes", FORM, tmp_path / "in")
    assert (tmp_path / "in" / "mine.txt").read_text() == "keep"


def test_an_unknown_tool(tmp_path):
    with pytest.raises(InputError, match="choose one of metamap, "):
        export_for("word", FORM, tmp_path / "in")
