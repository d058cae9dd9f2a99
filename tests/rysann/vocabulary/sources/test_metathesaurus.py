import gzip
import io
import json
import re
import runpy
import zipfile
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rysann.errors import InputError
from rysann.vocabulary.index import PREFERRED, SYNONYM


def atom(cui, name, sab="MSH", code="NOCODE", tty="SY", status="S", language="ENG", suppress="N"):
    return f"{cui}|{language}|{status}|L1|PF|S1|Y|A1||||{sab}|{tty}|{code}|{name}|0|{suppress}||\n"


def relation(one, label, other, suppress="N"):
    return f"{one}|A1|AUI|{label}|{other}|A2|AUI||R1||MSH|MSH|||{suppress}||\n"


DRUG, ZORB, SALT = "C0000001", "C0000002", "C0000003"
TABLES = {
    "MRCONSO.RRF": atom(DRUG, "Drug", status="P")
    + atom(SALT, "zorblimab salt", code="D000002", tty="PEP")
    + atom(ZORB, '"Z" β-agent', "NCI", "C2")
    + atom(ZORB, "Zorblimab", code="D000002", tty="MH", status="P")
    + atom(ZORB, "Zorblimab", "HPO", "HP:0000002")
    + atom(ZORB, "zorb NOS", "SNOMEDCT_US", "123001", suppress="O")
    + atom(ZORB, "Zorblimabe", "MSHFRE", "D000002", status="P", language="FRE")
    + atom("C0000004", "withdrawn", suppress="E"),
    "MRSTY.RRF": f"{ZORB}|T109|A1|Organic Chemical|AT1||\n{ZORB}|T121|A1|Pharmacologic Substance|AT2||\n",
    "MRDEF.RRF": f"{ZORB}|A1|AT1||MSHFRE|Un agent.|N||\n{ZORB}|A1|AT2||NCI|An agent.|N||\n",
    "MRREL.RRF": relation(DRUG, "CHD", ZORB)
    + relation(ZORB, "PAR", DRUG)
    + relation(ZORB, "SY", ZORB)
    + relation(ZORB, "RN", SALT)
    + relation(SALT, "RO", DRUG)
    + relation(DRUG, "PAR", SALT, suppress="O"),
    "MRCUI.RRF": f"C0000007|2020|SY|||{ZORB}|Y|\nC0000008|2020|DEL|||||\nC0000009|2020|RB|||{DRUG}|Y|\n",
    "MRSAT.RRF": f"{ZORB}|||A1|AUI|C2|AT1||CHEBI_ID|NCI|CHEBI:42|N||\n{ZORB}|||||C2|AT2||CAS|NCI|1-1|N||\n",
}


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("umls")
    for name, text in TABLES.items():
        (folder / name).write_bytes(text.encode())
    return folder


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def test_a_release(read, release):
    found = read(release)
    assert found.names == {
        DRUG: {"Drug": PREFERRED},
        SALT: {"zorblimab salt": PREFERRED},
        ZORB: {"Zorblimab": PREFERRED, '"Z" β-agent': SYNONYM},
    }
    assert (found.types, found.definitions) == ({ZORB: "T109|T121"}, {ZORB: "An agent."})
    assert (found.parents, found.related) == ({(ZORB, DRUG), (SALT, ZORB)}, {(DRUG, SALT)})
    assert found.former == {"C0000007": ZORB}
    codes = ["MSH:D000002", "NCI:C2", "HP:0000002", "SNOMEDCT_US:123001", "CHEBI:42"]
    assert found.xrefs == dict.fromkeys(codes, ZORB) | {"C0000009": DRUG}


@pytest.mark.parametrize(
    ("filters", "names"),
    [
        ({"types": ["T121"]}, {"Zorblimab", '"Z" β-agent'}),
        ({"types": ["pharmacologic substance", "T047"]}, {"Zorblimab", '"Z" β-agent'}),
        ({"sabs": ["nci"]}, {'"Z" β-agent'}),
        ({"language": "fre"}, {"Zorblimabe"}),
        ({"roots": ["MESH:D000002"]}, {"Zorblimab", '"Z" β-agent', "zorblimab salt"}),
    ],
)
def test_filters(read, release, filters, names):
    assert set().union(*read(release, **filters).names.values()) == names


@pytest.mark.parametrize(
    ("filters", "message"),
    [({"sabs": ["LNC"]}, "it has HPO, MSH, NCI"), ({"language": "GER"}, "it has ENG, FRE")],
)
def test_a_filter_that_keeps_nothing_lists_the_choices(read, release, filters, message):
    with pytest.raises(InputError, match=message):
        read(release, **filters)


def test_files_given_singly_are_one_release(read, release, save):
    assert read(*release.iterdir()) == read(release)
    assert read(save("names.txt", TABLES["MRCONSO.RRF"])).names == read(release).names


@settings(max_examples=8)
@given(st.integers(0, len(TABLES["MRCONSO.RRF"])))
def test_the_full_download_with_parts_cut_anywhere(read, release, tmp_path_factory, cut):
    parts = {f"2030AB/META/{name}.gz": gzip.compress(text.encode()) for name, text in TABLES.items()}
    names = gzip.decompress(parts.pop("2030AB/META/MRCONSO.RRF.gz"))
    path = tmp_path_factory.mktemp("download") / "umls-full.zip"
    archives = {
        "full/1-meta.nlm": zipped({"2030AB/META/MRCONSO.RRF.ab.gz": gzip.compress(names[cut:])}),
        "full/2-meta.nlm": zipped({"2030AB/META/MRCONSO.RRF.aa.gz": gzip.compress(names[:cut]), **parts}),
        "full/README.txt": "Read me.",
    }
    path.write_bytes(zipped(archives))
    assert vars(read(path)) == vars(read(release)) | {"release": "2030AB"}


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("|\n", "\n\n").rstrip("\n").encode(),
        lambda text: text.encode("utf-16"),
    ],
    ids=["windows", "no last bar", "utf-16"],
)
def test_files_saved_again(read, release, save, resave):
    paths = [save(name.lower(), resave(text)) for name, text in TABLES.items()]
    assert read(paths[0].parent) == read(release)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"MRCONSO.RRF": TABLES["MRCONSO.RRF"][:-12]}, "MRCONSO.RRF, line 8: a row of MRCONSO"),
        ({"MRCONSO.RRF": atom(DRUG, "a") + atom(ZORB, "b|c|d")}, "line 2: .* this has 20"),
        ({"MRCONSO.RRF": atom(DRUG, "a") + atom(ZORB, "b|c")}, "line 2: .* this has 19"),
        ({"MRCONSO.RRF": ""}, "empty"),
        ({"MRSTY.RRF": TABLES["MRSTY.RRF"]}, "the names are in MRCONSO.RRF"),
        ({"a/MRCONSO.RRF": atom(DRUG, "a"), "b/MRCONSO.RRF": atom(DRUG, "b")}, "just one release"),
        ({"MRCONSO.RRF.aa": atom(DRUG, "a"), "MRCONSO.RRF.ac": atom(ZORB, "b")}, "MRCONSO.RRF.ab is missing"),
        ({"umls.zip": zipped(TABLES)[:-30]}, "damaged or cut short"),
    ],
)
def test_bad_releases(read, save, tmp_path, files, message):
    for name, content in files.items():
        save(name, content)
    with pytest.raises(InputError, match=message):
        read(tmp_path)


MEDGEN = {
    "MGCONSO": "#CUI|TS|STT|ISPREF|AUI|SAUI|SCUI|SDUI|SAB|TTY|CODE|STR|SUPPRESS|\n"
    "C0000001|P|PF|Y|A1|||HP:0000001|HPO|PT|1|Disorder|N|\n"
    "CN000002|P|PF|Y|A2|||Orphanet_2|ORDO|PT|2|ZORBOSIS|N|\n",
    "NAMES": "#CUI|name|source|SUPPRESS|\nCN000002|Zorbosis|GTR|N|\n",
    "MGDEF": "#CUI|DEF|source|SUPPRESS|\nCN000002|One.\rTwo.\nThree.|GTR|N|\n",
    "MGSTY": "#CUI|STY|TUI|\nCN000002|Disease or Syndrome|T047|\n",
    "MGREL": "#CUI1|AUI1|STYPE1|REL|CUI2|AUI2|RELA|RUI|SAB|SL|SUPPRESS|\n"
    "C0000001|A1|AUI|CHD|CN000002|A2||R1|HPO|HPO|N|\n",
    "MERGED": "#CUI|to CUI|\nCN000009|CN000002|\n",
}


def test_medgen_is_read_by_its_headers(read, save):
    paths = [save(f"{name}.RRF.gz", gzip.compress(text.encode())) for name, text in MEDGEN.items()]
    found = read(paths[0].parent)
    assert found.names["CN000002"] == {"Zorbosis": PREFERRED, "ZORBOSIS": SYNONYM}
    assert (found.definitions, found.types) == ({"CN000002": "One. Two. Three."}, {"CN000002": "T047"})
    assert (found.parents, found.former) == ({("CN000002", "C0000001")}, {"CN000009": "CN000002"})
    assert found.xrefs == {"HP:0000001": "C0000001", "Orphanet:2": "CN000002"}
    assert list(read(*paths, sabs=["HPO"]).names) == ["C0000001"]


def test_a_real_sample(read, shared_data):
    found = read(shared_data / "formats" / "rrf")
    assert len(found.names) == 8
    assert found.names["C0000039"]["1,2-Dipalmitoylphosphatidylcholine"] == PREFERRED
    assert ("C0000039", "C1959616") in found.parents
    assert (found.former["C0085721"], found.xrefs["MSH:D015060"]) == ("C0000294", "C0000039")


def test_the_synthetic_release_has_the_stated_shape(read, tmp_path):
    script = runpy.run_path(str(Path(__file__).parents[4] / "benchmarks" / "synthetic_umls.py"))
    for folder in ("a", "b"):
        script["generate"](tmp_path / folder, scale=0.002, documents=20)
    for path in (tmp_path / "a").rglob("*.*"):
        assert path.read_bytes() == (tmp_path / "b" / path.relative_to(tmp_path / "a")).read_bytes()
    found = read(tmp_path / "a")
    meanings = Counter(name.lower() for names in found.names.values() for name in names)
    assert (len(found.names), meanings.total(), max(meanings.values())) == (7000, 18_000, 50)
    assert (tmp_path / "a" / "META" / "MRREL.RRF").read_bytes().count(b"\n") == 120_000
    text = " ".join(json.loads(line)["text"] for line in (tmp_path / "a" / "abstracts.jsonl").open())
    spots = [meanings[spot.strip()] for spot in re.findall(r"(?:\w+(?:vk|zp|zb)\b ?)+", text)]
    assert min(spots) == 1
    assert sum(count > 1 for count in spots) / len(spots) == pytest.approx(1 / 3, abs=0.01)
