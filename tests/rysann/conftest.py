import csv
from itertools import count

import pytest

from rysann import Vocabulary


@pytest.fixture(scope="session")
def vocabulary_of(tmp_path_factory):
    """Each row is `name|synonym|...`, or a dict of columns; ids are X:1, X:2 and so on."""
    folder, numbers = tmp_path_factory.mktemp("vocabularies"), count()

    def build(*rows, **filters):
        path = folder / f"{next(numbers)}.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, ["id", "name", "synonyms", "parents", "types", "definition"])
            writer.writeheader()
            for number, row in enumerate(rows, 1):
                columns = {"name": row} if isinstance(row, str) else row
                name, _, synonyms = columns["name"].partition("|")
                writer.writerow({**columns, "id": f"X:{number}", "name": name, "synonyms": synonyms})
        return Vocabulary.open(path, **filters)

    return build
