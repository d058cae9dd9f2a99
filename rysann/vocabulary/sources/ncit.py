"""The NCI Thesaurus flat file, and NCI's map from its codes to CUIs."""

import logging
import re

from rysann.errors import InputError
from rysann.vocabulary.index import Status
from rysann.vocabulary.sources.archives import SourceFile
from rysann.vocabulary.sources.draft import Draft, Rows, split_list

log = logging.getLogger("rysann")

_CODE = re.compile(r"C[0-9]+")
_ROW = re.compile(r'^"?C[0-9]+[" ]*([\t,;])[^\n#]*Thesaurus\.owl#(?:[^\n]*?\1){6}', re.MULTILINE)
_COLUMNS = 8
# CL… are the CUIs that the NCI Metathesaurus makes itself.
_MAP_ROW = re.compile(r"(C[0-9]{1,6}) *\| *(C[0-9]{7}|CL[0-9]+) *\|([^|\n]*)\|([^|\n]*)", re.IGNORECASE)
_TITLE = "NCI Thesaurus"


def is_ncit(head: str) -> bool:
    return _ROW.search(head) is not None


def read_ncit(file: SourceFile) -> Draft:
    rows, retired = Rows(), 0
    for number, line in enumerate(file.lines(), 1):
        cells = [cell.strip() for cell in line.split("\t")]
        if not any(cells) or not (rows.names or retired or ".owl#" in line.lower()):
            continue  # an empty row, or a heading that someone added
        if len(cells) < _COLUMNS or not _CODE.fullmatch(cells[0]):
            message = f"expected an NCIt code and {_COLUMNS} or more unquoted, tab-separated columns"
            raise InputError(message, file.path, number)
        code, _, parents, synonyms, definition, display_name, status, types = cells[:_COLUMNS]
        if "Retired_Concept" in status:
            rows.retire(f"NCIT:{code}")
            retired += 1
            continue
        if "Obsolete_Concept" in status:
            rows.withhold(f"NCIT:{code}", Status.RETIRED)
        rows.add(
            f"NCIT:{code}",
            split_list(synonyms) + split_list(display_name),
            definition=definition,
            types=split_list(types),
            parents=[f"NCIT:{parent}" for parent in split_list(parents) if _CODE.fullmatch(parent)],
        )
    if retired:
        log.info("Left out %s retired NCIt concepts", f"{retired:,}")
    return rows.draft(_TITLE)


def is_cui_map(head: str) -> bool:
    return any(_MAP_ROW.match(line.strip()) for line in head.strip().split("\n", 3)[:3])


def read_cui_map(file: SourceFile) -> Draft:
    """Rows of code, CUI and the name of each. A shared CUI goes to the code that bears its name."""
    rows, odd = Rows(), []
    for number, line in enumerate(file.lines(), 1):
        if row := _MAP_ROW.match(line.strip()):
            code, cui, name, cui_name = (cell.strip().upper() for cell in row.groups())
            rows.aliases.append((cui, f"NCIT:{code}", True, int(name != cui_name)))
        elif line.strip():
            odd.append(number)
    if odd:
        log.warning(
            "%s: left out %d rows that are not code|CUI|name|name, from line %d", file.path, len(odd), odd[0]
        )
    return rows.draft(_TITLE)
