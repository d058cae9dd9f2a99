import pytest
from hypothesis import given
from hypothesis import strategies as st

from rysann.text.abbreviations import find_uses, listing, spelled_out
from rysann.text.normal_forms import normal, stem
from rysann.text.tokens import tokenize


def words(tokens):
    return [tokens.words[word] for word in tokens.word]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("SCA1, SCA-1", "SCA 1 SCA 1"),
        ("TNFα≥10mg", "TNF α 10 mg"),
        ("Crohn's and Graves' 'disease'", "Crohn's and Graves disease"),
        ("naïve 🙂 cafe\u0301", "naïve cafe\u0301"),
    ],
)
def test_words(text, expected):
    assert words(tokenize([text])) == expected.split()


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Cough. Fever? Rash", 3),
        ("E. coli, e.g. at 2.5 mg", 1),
        ("a wrapped\nline", 1),
        ("cough\r\n\r\nfever", 2),
        ("Cough\nFever", 2),
        ("- cough\n- fever", 2),
    ],
)
def test_sentences(text, sentences):
    assert len(set(tokenize([text]).sentence)) == sentences


@given(st.lists(st.text(st.characters(exclude_categories=()), max_size=20), max_size=4))
def test_any_text_is_tokenized_as_it_would_be_alone(texts):
    tokens = tokenize(texts)
    origins = tokens.origins[tokens.document]
    spans = zip(tokens.document, tokens.start - origins, tokens.end - origins, strict=True)
    assert [texts[text][start:end] for text, start, end in spans] == words(tokens)
    assert words(tokens) == [word for text in texts for word in words(tokenize([text]))]


@pytest.mark.parametrize(
    "pair",
    [
        "virus viruses",
        "abscess abscesses",
        "vertebra vertebrae",
        "bronchus bronchi",
        "CNV CNVs",
        "apnea apnoea",
    ],
)
def test_inflections_share_a_normal_form(pair):
    assert len(set(map(normal, pair.split()))) == 1


@pytest.mark.parametrize("pair", ["MS M", "gas ga", "has ha", "ileum ilium", "hepatic hepatitis", "toes tes"])
def test_different_words_do_not(pair):
    assert len(set(map(normal, pair.split()))) == 2


@pytest.mark.parametrize("pair", ["hypoplasia hypoplastic", "abnormal abnormalities", "sclerosis sclerotic"])
def test_derivations_share_a_stem(pair):
    assert len({stem(normal(word)) for word in pair.split()}) == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("In Wilson disease (WD) gene tests, WD", "In Wilson disease gene tests Wilson disease"),
        ("myotonic dystrophy (DM), DM", "myotonic dystrophy myotonic dystrophy"),
        ("heart failure (HF; n = 3), HF", "heart failure n 3 heart failure"),
        ("a cough (UK), UK", "a cough UK UK"),
        ("SOB, sob", "shortness of breath sob"),
    ],
)
def test_abbreviations_are_spelled_out(text, expected):
    tokens = tokenize([text, *listing({"SOB": "shortness of breath"})])
    assert words(spelled_out(tokens, find_uses(tokens, 1), 1)) == expected.split()
