import pytest

from ensemble import Ensemble
from rysann import Vocabulary

NAMES = (
    *("breast cancer", "ovarian cancer", "impaired kidney function", "diabetes mellitus", "hepatitis A"),
    *("cancer of the lung", "cancer of the liver", "chromosome deletion", "pneumothorax"),
)


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    path = tmp_path_factory.mktemp("terms") / "terms.csv"
    path.write_text("id,name\n" + "".join(f"X:{number},{name}\n" for number, name in enumerate(NAMES)))
    vocabulary = Vocabulary.open(path)
    return lambda members, text: {
        each.name: each.text for each in Ensemble(vocabulary, members=members).annotate(text)
    }


@pytest.mark.parametrize(
    "text, name, span",
    [
        ("Kidney function impaired?", "impaired kidney function", "Kidney function impaired"),
        ("Impairment of kidney functions", "impaired kidney function", "Impairment of kidney functions"),
        ("Prior breast or ovarian cancer", "breast cancer", "breast or ovarian cancer"),
        ("breast/ovarian cancer", "breast cancer", "breast/ovarian cancer"),
        ("Cancer of the lung or liver", "cancer of the liver", "Cancer of the lung or liver"),
        ("Vaccinated for hepatitis A", "hepatitis A", "hepatitis A"),
    ],
)
def test_stems_match_in_any_order_and_across_a_list(found, text, name, span):
    assert found(["stems"], text)[name] == span


@pytest.mark.parametrize(
    "text", ["Examine the breast. Cancer is rare.", "on chromosome 15; however, this deletion", "Hepatitis B"]
)
def test_stems_do_not_join_words_that_only_stand_near(found, text):
    assert found(["stems"], text) == {}


@pytest.mark.parametrize(
    "text, name", [("diabetes melitus", "diabetes mellitus"), ("pnuemothorax", "pneumothorax")]
)
def test_fuzzy_forgives_a_typo_that_the_core_does_not(found, text, name):
    assert found(["fuzzy"], f"Known {text}") == {name: text}
    assert found(["rysann"], f"Known {text}") == {}


def test_fuzzy_leaves_other_words_alone(found):
    assert found(["fuzzy"], "Pneumatic tourniquet on the lever") == {}


def test_the_default_ensemble_accepts_what_the_core_alone_misses(found):
    assert set(found(None, "Breast or ovarian cancer. Diabetis mellitus.")) == {
        "breast cancer",
        "ovarian cancer",
        "diabetes mellitus",
    }
