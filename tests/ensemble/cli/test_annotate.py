import gzip
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

from rysann.formats import read_annotations, read_documents

CORE = "--vocab terms.csv --members rysann"
TOOLS_ONLY = "--vocab terms.csv --members none"
FOUND = [("q1", "X:1"), ("q2", "X:2"), ("q2", "X:3")]


def tool(name, *rows, columns="doc_id start end text concept_id"):
    lines = [columns.split(), *rows]
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("".join("\t".join(map(str, line)) + "\n" for line in lines), "utf-8")


def test_the_table_goes_to_standard_output_and_the_rest_to_standard_error(rysann):
    run = rysann("annotate form.csv --vocab terms.csv")
    assert run.pairs == FOUND
    assert list(run.rows[0])[:6] == ["doc_id", "start", "end", "text", "concept_id", "score"]
    assert "Vocabulary: terms (10 concepts" in run.err
    assert run.err.endswith("1 document got no code:\n  q3  Date of the visit\n")
    assert rysann("annotate form.csv --vocab terms.csv --quiet") == (0, run.out, "")


def test_the_default_vocabulary_says_what_it_lacks(rysann):
    run = rysann("annotate -", stdin="asthma")
    assert run.pairs == [("stdin", "HP:0002099")]
    assert "covers only phenotypes" in run.err and "vocab download ncit" in run.err


@pytest.mark.parametrize(
    "name", ["a.tsv", "a.tsv.gz", "a.jsonl", "a.pubtator", "a.bioc.xml", "a.xlsx", "a.brat"]
)
def test_each_output_reads_back(rysann, name):
    assert rysann(f"annotate form.csv {CORE} -o {name}")[:2] == (0, "")
    assert [(found.doc_id, found.concept_id) for found in read_annotations(name)] == FOUND
    assert not [file for file in os.listdir() if file.startswith(".") or file.endswith(".progress")]
    if name.endswith(".gz"):
        assert gzip.decompress(Path(name).read_bytes()).decode() == rysann(f"annotate form.csv {CORE}").out


def test_a_form_comes_back_coded_once_and_its_codes_are_not_gold(rysann):
    assert rysann("annotate examples/form.xml --tools examples/tools -o coded.xml").status == 0
    coded = Path("coded.xml").read_text()
    assert "0012622" in coded and "unconfirmed" in coded
    assert rysann("annotate coded.xml --tools examples/tools -o coded.xml").status == 0
    assert Path("coded.xml").read_text() == coded
    assert not any(document.concepts for document in read_documents("coded.xml"))
    assert "label" in rysann("train coded.xml -o m.model").mistake


@pytest.mark.parametrize(
    ("name", "marked", "mark"),
    [
        ("a.pubtator", "a.pubtator", r"\t[\d.]+$"),
        ("a.bioc.xml", "a.bioc.xml", "(?<=<source>)rysann"),
        ("a.bioc.json", "a.bioc.json", '(?<="source": ")rysann'),
        ("a.brat", "a.brat/annotation.conf", "# rysann.*"),
    ],
)
def test_our_own_output_is_gold_only_once_its_mark_is_removed(rysann, name, marked, mark):
    rysann(f"annotate form.csv {CORE} -o {name}")
    run = rysann(f"train {name} --vocab terms.csv -o m.model")
    assert "label" in run.mistake and run.err.count("not gold labels") == 1
    assert {(document.concepts, document.mentions) for document in read_documents(name)} == {(None, ())}
    Path(marked).write_text(re.sub(mark, "", Path(marked).read_text(), flags=re.M))
    assert [document.concepts for document in read_documents(name)] == [{"X:1"}, {"X:2", "X:3"}, set()]


@pytest.mark.parametrize(
    ("rule", "concepts"), [("union", "123"), ("majority", "12"), ("2", "12"), ("intersection", "1")]
)
def test_set_merges(rysann, rule, concepts):
    rows = [("q1", 11, 17, "asthma", "X:1"), ("q2", 0, 5, "Fever", "X:2"), ("q2", 9, 14, "cough", "X:3")]
    for count in (1, 2, 3):
        tool(f"tools/t{count}.tsv", *rows[:count])
    run = rysann(f"annotate form.csv {TOOLS_ONLY} --tools tools --merge {rule}")
    assert [concept for _, concept in run.pairs] == [f"X:{number}" for number in concepts]
    assert "t3: annotation table, 2 documents: 3 matched" in run.err


def test_three_ways_of_counting_give_one_span_with_three_votes(rysann):
    for start in (12, 13, 16):
        tool(f"tools/at{start}.tsv", ("stdin", start, start + 6, "asthma", "X:1"))
    run = rysann(f"annotate - {TOOLS_ONLY} --tools tools --merge union", stdin="β-blocker 🙂 asthma")
    assert [(row["start"], row["votes"]) for row in run.rows] == [("12", "at12|at13|at16")]


def test_either_line_ending_gives_one_span(rysann):
    for start in (8, 10):
        tool(f"at{start}.tsv", ("stdin", start, start + 5, "Fever", "X:2"))
    line = f"annotate - {TOOLS_ONLY} --tool a@lf=at8.tsv --tool at10.tsv --merge union"
    run = rysann(line, stdin="Cough.\r\n\r\nFever.")
    assert [(row["start"], row["votes"]) for row in run.rows] == [("10", "a@lf|at10")]


def test_silence_is_no_vote_for_present(rysann):
    row = ("stdin", 3, 7, "rash", "X:8")
    tool("tools/a.tsv", (*row, 1), columns="doc_id start end text concept_id negated")
    tool("tools/b.tsv", row)
    tool("tools/c.tsv", row)
    run = rysann(f"annotate - {TOOLS_ONLY} --tools tools --merge majority", stdin="no rash")
    assert [row["negated"] for row in run.rows] == ["1"]


def test_four_concept_elements_for_one_mention_are_one_vote(rysann):
    codes = [
        {"cui": "X:7", "code": code, "tui": tui} for code in ("1191", "387458008") for tui in ("T109", "T121")
    ]
    mention = {"begin": 0, "end": 7, "text": "aspirin", "polarity": 1, "conceptAttributes": codes}
    Path("ctakes.json").write_text(json.dumps({"MedicationMention": [mention]}))
    tool("other.tsv", ("stdin", 12, 17, "fever", "X:2"))
    line = f"annotate - {TOOLS_ONLY} --tool ctakes.json --tool other.tsv --merge"
    assert [row["votes"] for row in rysann(f"{line} union", "aspirin for fever").rows] == ["ctakes", "other"]
    assert rysann(f"{line} majority", "aspirin for fever").rows == []


def test_types(rysann):
    def concepts(options, text):
        return sorted(concept for _, concept in rysann(f"annotate - {CORE} {options}", stdin=text).pairs)

    text = "aspirin for fever, asthma and the kidney"
    assert concepts("--types T121", text) == ["X:7"]
    assert concepts("--types T121,T184", text) == concepts("--types 'T121, T184'", text) == ["X:2", "X:7"]
    assert concepts("--types 'Body Part, Organ, or Organ Component,T047'", text) == ["X:1", "X:6"]


def test_other_column_names(rysann):
    Path("odd.csv").write_text("Nr;Wording;Remark\nA;Any fever?;asthma\n")
    message = rysann(f"annotate odd.csv {CORE}").mistake
    assert "Wording" in message and "Remark" in message and "--text-column" in message
    assert rysann(f"annotate odd.csv {CORE} --text-column wording --id-column nr").pairs == [("A", "X:2")]


def test_answer_choices_on_request(rysann):
    item = {"linkId": "1", "text": "Symptom", "answerOption": [{"valueString": "Fever"}]}
    Path("q.json").write_text(json.dumps({"resourceType": "Questionnaire", "item": [item]}))
    assert rysann(f"annotate q.json {CORE}").pairs == []
    assert rysann(f"annotate q.json {CORE} --answers").pairs == [("1=1", "X:2")]


def test_explanations_keep_markup_and_control_characters_harmless(rysann):
    run = rysann("annotate - --vocab terms.csv --explain -o a.tsv", stdin="[bold]No pyrexia\x1b[2J")
    assert "[bold]No pyrexia [2J" in run.out and "\x1b" not in run.out + run.err
    assert all(part in run.out for part in ("X:2", "negated", "[rysann, stems", "matched name: pyrexia"))
    assert [found.concept_id for found in read_annotations("a.tsv")] == ["X:2"]


def test_a_threshold_trades_recall(rysann):
    def count(threshold):
        return len(rysann(f"annotate examples/test.csv --threshold {threshold}").rows)

    assert count(0) > count(0.5) > count(1)


def test_formulas_and_markup_stay_text(rysann):
    Path("odd.jsonl").write_text(json.dumps({"id": "=1+1", "text": "<script>x</script> fever"}))
    rysann(f"annotate odd.jsonl {CORE} -o a.xlsx")
    cell = openpyxl.load_workbook("a.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
    rysann(f"annotate odd.jsonl {CORE} -o a.html")
    assert "&lt;script&gt;" in Path("a.html").read_text("utf-8")


@pytest.mark.parametrize("place", ["form.xml", "form.csv --tool tool.xml"])
@pytest.mark.parametrize("entity", ["outside", "e9"])
def test_xml_entities_neither_read_files_nor_grow(rysann, place, entity):
    Path("outside.txt").write_text("asthma")
    growing = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    declared = f'[<!ENTITY outside SYSTEM "outside.txt"><!ENTITY e0 "asthma ">{growing}]>'
    question = f'<ItemDef OID="a"><Question><TranslatedText>&{entity};</TranslatedText></Question></ItemDef>'
    Path("form.xml").write_text(
        f"<!DOCTYPE ODM {declared}<ODM><MetaDataVersion>{question}</MetaDataVersion></ODM>"
    )
    passage = f"<passage><offset>0</offset><text>History of &{entity};</text></passage>"
    document = f"<document><id>q1</id>{passage}</document>"
    Path("tool.xml").write_text(f"<!DOCTYPE collection {declared}<collection>{document}</collection>")
    assert place.split()[-1] in rysann(f"annotate {place} {CORE}").mistake


def test_a_bad_document_is_named_and_the_status_says_so(rysann):
    Path("batch.jsonl").write_text('{"id": "a", "text": "fever"}\n{"id": \n{"id": "c", "text": "cough"}\n')
    run = rysann(f"annotate batch.jsonl {CORE} -o a.tsv")
    assert run.status == 3 and "skipped batch.jsonl, line 2" in run.err
    assert [found.doc_id for found in read_annotations("a.tsv")] == ["a", "c"]


def test_export_prints_the_command_and_the_ids_come_back(rysann):
    run = rysann("export form.csv --for metamap -o in.txt")
    assert run.out.startswith("metamap --sldiID") and "q1|History of asthma\n" in Path("in.txt").read_text()
    assert "metamaplite" in rysann("export form.csv --for nothing").mistake


def test_output_is_utf8_in_any_locale_and_a_closed_pipe_is_quiet(rysann):
    command = [sys.executable, "-m", "ensemble.cli", "annotate", "-", "--quiet", *CORE.split()]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, **pipes, env=os.environ | {"PYTHONIOENCODING": "ascii"}) as process:
        process.stdin.write("β-blocker. ".encode() * 5000)
        process.stdin.close()
        process.stdout.readline()
        assert "β-blocker" in process.stdout.readline().decode()
        process.stdout.close()
        assert process.stderr.read() == b""
