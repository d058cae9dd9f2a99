from types import SimpleNamespace

import pytest

from rysann.vocabulary import terminology
from rysann.vocabulary.index import PREFERRED
from rysann.vocabulary.sources import read_terminology


@pytest.fixture(scope="session")
def read():
    """Read sources, check what every terminology promises, and give it back in terms of ids."""

    def read(*sources, **filters):
        found = read_terminology(sources, **filters)
        tables = (found.concepts, found.names, found.relations, found.aliases)
        assert [each.schema for each in tables] == [
            terminology.CONCEPTS,
            terminology.NAMES,
            terminology.RELATIONS,
            terminology.ALIASES,
        ]
        assert not any(column.has_nulls() for table in tables for column in table)
        assert found.concepts["id"].is_unique().all()
        assert found.names.select("concept", "name").is_unique().all()
        assert sorted(found.names.filter(kind=PREFERRED)["concept"]) == list(range(len(found.concepts)))
        ids = found.concepts["id"].to_list()
        names = {each: {} for each in ids}
        for concept, name, kind in found.names.iter_rows():
            names[ids[concept]][name] = kind
        relations = [(ids[one], ids[other], up) for one, other, up in found.relations.iter_rows()]
        return SimpleNamespace(
            title=found.title,
            release=found.release,
            names=names,
            definitions={each: text for each, text, _ in found.concepts.iter_rows() if text},
            types={each: types for each, _, types in found.concepts.iter_rows() if types},
            parents={(one, other) for one, other, up in relations if up},
            related={tuple(sorted((one, other))) for one, other, up in relations if not up},
            unused={each: (status, successor) for each, status, successor in sorted(found.unused.rows())},
            former={alias: ids[to] for alias, to, xref in found.aliases.reverse().iter_rows() if not xref},
            xrefs={alias: ids[to] for alias, to, xref in found.aliases.reverse().iter_rows() if xref},
        )

    return read


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
