import datetime
import gzip
import io
import re
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from ensemble.cli import main
from rysann.errors import InputError
from rysann.vocabulary.download import download
from rysann.vocabulary.index_cache import cache_folder, open_store
from rysann.vocabulary.publishers import PUBLISHED
from rysann.vocabulary.vocabulary import Vocabulary

OBO = b"[Term]\nid: M:1\nname: zorbosis\n\n[Term]\nid: M:2\nname: quuxosis\n"


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A server on loopback. Files whose names end in "cut" lose their end on the way."""
    monkeypatch.setenv("RYSANN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            data = server.files.get(self.path[1:], b"")
            self.send_response(200 if data else 404)
            self.send_header("Content-Length", str(len(data) + 9 * self.path.endswith("cut")))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.url = {}, f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def knows(store, name):
    return bool(Vocabulary(store).lookup(name))


def test_a_download_opens_by_name(mirror, tmp_path):
    mirror.files["mondo.obo"] = OBO
    assert knows(download("mondo", tmp_path / "copy.index", mirror.url), "zorbosis")
    assert knows(open_store(tmp_path / "copy.index"), "zorbosis") and knows(open_store("mondo"), "zorbosis")
    assert len(list((cache_folder() / "indexes").iterdir())) == 1
    assert not knows(open_store("mondo", roots=["M:2"]), "zorbosis")


def test_medgen_comes_in_several_files(mirror):
    for table in ("NAMES", "MGSTY", "MGDEF", "MGREL", "MERGED"):
        mirror.files[f"{table}.RRF.gz"] = gzip.compress(b"")
    mirror.files["MGCONSO.RRF.gz"] = gzip.compress(b"C0000001|P|PF|Y|A1||||GTR|PT|1|zorbosis|N|\n")
    assert Vocabulary.download("medgen", url=mirror.url).lookup("zorbosis")


CUI_MAP = b"C2|C0000001|Zorb Disease|Zorbosis|\nC3|C0000001|Zorbosis|Zorbosis|\nC4|C0000004|Old|Old|\n"


@pytest.fixture
def nci(mirror):
    rows = [(2, "Zorb Disease", ""), (3, "Zorbosis", ""), (4, "Old", "Obsolete_Concept")]
    flat = "".join(
        f"C{n}\t<Thesaurus.owl#C{n}>\t\t{name}\t\t\t{status}\tFinding\n" for n, name, status in rows
    )
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("Thesaurus.txt", flat)
    mirror.files["Thesaurus.FLAT.zip"] = packed.getvalue()
    return mirror


@pytest.mark.parametrize(
    "files",
    [
        {"nci_code_cui_map_202402.dat": CUI_MAP},
        {"nci_code_cui_map_202402.dat": b"<html>Not here</html>", "nci_code_cui_map.dat": CUI_MAP},
        {
            "": b'<a href="nci_code_cui_map_202402.dat"></a><a href="nci_code_cui_map_203001.dat"></a>',
            "nci_code_cui_map_202402.dat": b"C2|C0000001|Zorb Disease|Zorb Disease|\n",
            "nci_code_cui_map_203001.dat": CUI_MAP,
        },
    ],
)
def test_ncit_comes_with_cuis(nci, files):
    nci.files |= files
    download("ncit", url=nci.url)
    assert Vocabulary.open("ncit").resolve(["C0000001", "C0000004", "C4"]) == ["NCIT:C3", None, None]


def test_the_advice_to_download_works_as_printed(nci, monkeypatch, tmp_path, capsys):
    monkeypatch.setitem(PUBLISHED, "ncit", PUBLISHED["ncit"]._replace(folder=nci.url))
    (note := tmp_path / "note.txt").write_text("Zorbosis")
    assert main(["annotate", str(note), "--vocab", "ncit"]) == 2
    (command,) = re.findall("`rysann (.*)`", capsys.readouterr().err)
    assert main(command.split()) == 0
    (option,) = re.findall("`(--vocab .*)`", capsys.readouterr().err)
    assert main(["annotate", str(note), *option.split()]) == 0
    assert "NCIT:C3" in capsys.readouterr().out


def test_ncit_without_a_map_is_usable_and_says_so(nci, caplog):
    assert knows(download("ncit", url=nci.url + "Thesaurus.FLAT.zip"), "zorbosis")
    assert "No map of codes to CUIs" in caplog.text


def test_a_map_alone_is_no_vocabulary(tmp_path):
    (tmp_path / "map.dat").write_bytes(CUI_MAP)
    with pytest.raises(InputError, match="give NCIt's own file too"):
        open_store(tmp_path / "map.dat")


def test_mesh_is_found_around_new_year(mirror):
    mirror.files[f"desc{datetime.date.today().year - 1}.gz"] = gzip.compress(
        b"<DescriptorRecordSet><DescriptorRecord><DescriptorUI>D000001</DescriptorUI>"
        b"<DescriptorName><String>zorbosis</String></DescriptorName></DescriptorRecord></DescriptorRecordSet>"
    )
    assert knows(download("mesh", url=mirror.url), "zorbosis")


@pytest.mark.parametrize(
    ("file", "message"),
    [("gone.obo", "answered 404"), ("mondo.cut", "connection failed"), ("login.html", "not usable")],
)
def test_a_failed_download_keeps_the_last_good_one(mirror, file, message):
    mirror.files |= {"mondo.obo": OBO, "mondo.cut": OBO[:30], "login.html": b"<html>Sign in</html>"}
    download("mondo", url=mirror.url)
    with pytest.raises(InputError, match=message):
        download("mondo", url=mirror.url + file)
    assert knows(open_store("mondo"), "quuxosis")
    assert [path.name for path in (cache_folder() / "downloads").iterdir()] == ["mondo.zip"]


def test_an_unknown_name_lists_the_choices(mirror):
    with pytest.raises(InputError, match="ncit, medgen, mesh, mondo, hpo"):
        download("umls", url=mirror.url)
