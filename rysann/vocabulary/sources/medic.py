"""CTD's MEDIC disease vocabulary, as TSV or CSV. Its columns have moved between releases."""

import csv
import re

from rysann.errors import InputError
from rysann.files import decode
from rysann.vocabulary.sources.archives import SourceFile
from rysann.vocabulary.sources.draft import Draft, Rows, split_list

_HEADER = re.compile(r'^["# ]*DiseaseName"?([\t,;])[" ]*DiseaseID\b.*', re.MULTILINE | re.IGNORECASE)
_CREATED = re.compile(r"Report created: \w+ (\w+ \d+) [\d:]+ \w+ (\d{4})")


def is_medic(head: str) -> bool:
    return _HEADER.search(head) is not None


def read_medic(file: SourceFile) -> Draft:
    text = decode(file.read(), file.path)
    header = _HEADER.search(text)
    assert header is not None
    separator = header[1]
    columns = [name.strip('"# \r').lower() for name in header[0].split(separator)]
    first_line = text.count("\n", 0, header.end())
    quoting = csv.QUOTE_NONE if separator == "\t" else csv.QUOTE_MINIMAL
    reader = csv.reader(text[header.end() :].split("\n"), delimiter=separator, quoting=quoting)
    rows = Rows()
    try:
        for cells in reader:
            if not "".join(cells).strip() or cells[0].startswith("#"):
                continue
            row = dict.fromkeys(columns, "") | dict(zip(columns, map(str.strip, cells), strict=False))
            if not row["diseasename"] or ":" not in row["diseaseid"] or any(cells[len(columns) :]):
                raise csv.Error(f"expected a disease's name and id, in up to {len(columns)} columns")
            rows.add(
                row["diseaseid"],
                [row["diseasename"], *split_list(row.get("synonyms", ""))],
                definition=row.get("definition", ""),
                types=split_list(row.get("slimmappings", "")),
                parents=split_list(row.get("parentids", "")),
                alternatives=split_list(row.get("altdiseaseids", "")),
            )
    except csv.Error as error:
        raise InputError(str(error), file.path, first_line + reader.line_num) from error
    created = _CREATED.search(text, 0, header.start())
    return rows.draft("MEDIC", " ".join(created.groups()) if created else "")
