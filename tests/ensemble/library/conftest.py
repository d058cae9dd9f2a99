import pytest

from ensemble import Ensemble
from rysann import Vocabulary

TERMS = """id,name,synonyms
X:1,asthma,
X:2,fever,pyrexia
X:3,cough,
X:4,type 1 diabetes,
X:5,type 2 diabetes,
X:6,tobacco use,
X:7,left,
X:8,right,
X:9,knee pain,
X:10,body weight,
"""


@pytest.fixture(scope="session")
def vocabulary(tmp_path_factory):
    path = tmp_path_factory.mktemp("terms") / "terms.csv"
    path.write_text(TERMS, "utf-8")
    return Vocabulary.open(path)


@pytest.fixture(scope="session")
def coded(vocabulary):
    """The ids that a text gets with a library."""

    def run(text, library, **settings):
        return {
            found.concept_id for found in Ensemble(vocabulary, library=library, **settings).annotate(text)
        }

    return run


@pytest.fixture
def table(tmp_path):
    def write(name, *rows):
        lines = [f'{name[0]}{number},"{text}",{ids}\n' for number, (text, ids) in enumerate(rows, 1)]
        (tmp_path / name).write_text("item_id,question,concepts\n" + "".join(lines), "utf-8")
        return tmp_path / name

    return write
