"""ICD-10-CM: the tabular list in XML, and the order and code files, whose codes have no dots."""

import re
from collections.abc import Sequence

from rysann.formats.syntax.xml import Element, stream_xml
from rysann.vocabulary.sources.archives import SourceFile, Tables
from rysann.vocabulary.sources.draft import Draft, Rows

_CODE = "[A-Z][0-9A-Z]{2,6}"
# Order, code, whether it is billable, and a short name of 60 characters before the long one.
_ORDER_ROW = re.compile(rf"[0-9]{{5}} (?=.{{7}} [01] )({_CODE}) +([01]) (.{{60}}) (.+)")
_CODE_ROW = re.compile(r"(?=.{7} \S)([A-Z][0-9A][0-9A-Z]{1,5}) +([^\t]+)")
_YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)")
# Words in round brackets may be there or not, and those in square ones are another wording.
_ASIDE = re.compile(r" ?(?:\([^()]*\)|\[[^][]*\])")
# The one exception to a sevenChrDef is stated only in prose: death has no later encounter.
_NO_SUCH_CODE = re.compile(r"S06\...[78][DS]")
_BILLABLE = "billable"


def table_in(head: str) -> str | None:
    if "<ICD10CM.tabular" in head:
        return "tabular"
    lines = [line.rstrip() for line in head[:4096].split("\n") if line.strip()][:5]
    if any(map(_ORDER_ROW.fullmatch, lines)):
        return "order"
    return "codes" if lines and all(map(_CODE_ROW.fullmatch, lines)) else None


def read_icd10cm(tables: Tables, sabs: Sequence[str], language: str) -> Draft:
    rows = Rows()
    files = [*tables.get("order", ()), *tables.get("codes", ())]
    years = [year for file in files for year in _YEAR.findall(file.name)]
    for file in tables.get("tabular", ()):
        years += re.findall(r"<version>\s*([^<\s]+)", file.head)[:1]
        for chapter in stream_xml(file, "chapter"):
            _add_chapter(rows, chapter, file)
    # The order file's names are the ones that claims and FHIR servers show.
    if files:
        rows.names = [(concept, name, kind, 1) for concept, name, kind, _ in rows.names]
    for table in ("order", "codes"):
        for file in tables.get(table, ()):
            _add_lines(rows, file, table == "order")
    return rows.draft("ICD-10-CM", max(years, default=""))


def _id(code: str) -> str:
    code = code.replace(".", "")
    return f"ICD10CM:{code[:3]}.{code[3:]}".removesuffix(".")


def _wordings(names: list[str]) -> list[str]:
    return [*names, *(plain for name in names if (plain := _ASIDE.sub("", name)) != name)]


def _add_lines(rows: Rows, file: SourceFile, is_order: bool) -> None:
    codes = set()
    for number, line in file.numbered_lines():
        if is_order and (row := _ORDER_ROW.fullmatch(line)):
            code, is_billable, names = row[1], row[2] == "1", [row[4], row[3].strip()]
        elif not is_order and (row := _CODE_ROW.fullmatch(line)):
            code, is_billable, names = row[1], True, [row[2]]
        else:
            raise file.error("expected an ICD-10-CM code and its name, in columns of fixed width", number)
        codes.add(code)
        rows.add(_id(code), _wordings(names), types=[_BILLABLE] * is_billable)
    for code in codes:
        broader = (code[:length] for length in range(len(code) - 1, 2, -1))
        rows.add(_id(code), [], parents=[_id(each) for each in broader if each in codes][:1])


def _text(element: Element, path: str) -> str:
    return " ".join((element.findtext(path) or "").split())


def _add_chapter(rows: Rows, chapter: Element, file: SourceFile) -> None:
    """Chapters and sections are headings, known by their range of codes, such as J40-J4A."""

    def heading(span: str, title: str, above: list[str]) -> list[str]:
        if "-" not in span:  # A section of one category has that category's code.
            return above
        rows.add(f"ICD10CM:{span}", [title], parents=above)
        rows.withhold(f"ICD10CM:{span}")
        return [f"ICD10CM:{span}"]

    whole = _text(chapter, "desc")
    title, span = found.groups() if (found := re.fullmatch(r"(.*) \((\S+)\)", whole)) else (whole, "")
    top = heading(span, title, [])
    for section in chapter.iterfind("section"):
        above = heading(section.get("id", ""), _text(section, "desc"), top)
        for diag in section.iterfind("diag"):
            _add_diag(rows, diag, above, [title] if title else [], {}, file)


def _add_diag(
    rows: Rows, diag: Element, above: list[str], types: list[str], sevenths: dict[str, str], file: SourceFile
) -> None:
    code, name = _text(diag, "name"), _text(diag, "desc")
    if not code or not name:
        raise file.error("a diag needs a name and a desc", diag.sourceline)
    own = {each.get("char", ""): _text(each, ".") for each in diag.iterfind("sevenChrDef/extension")}
    sevenths, narrower = own or sevenths, diag.findall("diag")
    included, examples = (
        [text for note in diag.iterfind(f"{tag}/note") if (text := _text(note, "."))]
        for tag in ("inclusionTerm", "includes")
    )
    rows.add(
        _id(code),
        _wordings([name, *included]),
        loose=_wordings(examples),
        types=types + [_BILLABLE] * (not narrower and not sevenths),
        parents=above,
    )
    for each in narrower:
        _add_diag(rows, each, [_id(code)], types, sevenths, file)
    for character, meaning in () if narrower else sevenths.items():
        full = _id(code.replace(".", "").ljust(6, "X") + character)
        if not _NO_SUCH_CODE.search(full):
            rows.add(full, [f"{name}, {meaning}"], types=[*types, _BILLABLE], parents=[_id(code)])
