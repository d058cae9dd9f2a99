"""The NCI Thesaurus flat file: code, IRI, parents, synonyms, definition, display name, status, types."""

import logging
import re

from rysann.errors import InputError
from rysann.vocabulary.sources.archives import SourceFile
from rysann.vocabulary.sources.draft import Draft, Rows, split_list

log = logging.getLogger("rysann")

_CODE = re.compile(r"C[0-9]+")
_ROW = re.compile(r'^"?C[0-9]+[" ]*([\t,;])[^\n#]*Thesaurus\.owl#(?:[^\n]*?\1){6}', re.MULTILINE)
_COLUMNS = 8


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
            retired += 1
            continue
        rows.add(
            f"NCIT:{code}",
            split_list(synonyms) + split_list(display_name),
            definition=definition,
            types=split_list(types),
            parents=[f"NCIT:{parent}" for parent in split_list(parents) if _CODE.fullmatch(parent)],
        )
    if retired:
        log.info("Left out %s retired NCIt concepts", f"{retired:,}")
    return rows.draft("NCI Thesaurus")
