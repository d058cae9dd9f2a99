import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rysann.text.negation import negated, negated_ranges

# [negated] and {affirmed}
CASES = """\
no [rash]
No prior [chemotherapy]
NO [FEVER] OR [CHILLS]
She is negative for [influenza].
{Plan}: no further [seizures].
[Nausea]: none
[Nausea]: none, {vomiting}: twice
{Cough}: yes; [chest pain]: no.
[Fever]? No
[Headache] - denied
Denies [chest pain], [dyspnea] or [palpitations].
No [fever], but {cough}.
No [fever]. {Cough} since Monday.
No [fever] and has {asthma}
No [fever], now with {cough}
No [fever], {pain}: severe
{Cough} without [fever]
{Cough} w/o [fever]
Neither [rash] nor [itch]
He doesn't have [diabetes]
He doesn’t have [diabetes]
Must not have had [radiotherapy] within 4 weeks
Never had [measles]
Absence of [metastases]
Free of [infection]
No [infection] (e.g. [HIV]) or [cancer]
No other [therapy], e.g. [steroids]
{Pain} (no [fever]) and {cough}
Absent [reflexes], {ataxia}
In the presence and absence of {insulin}
No [toxicity] with the exception of {alopecia}
No [drugs] (except {aspirin})
No [treatment] except {aspirin}
No [rash] due to {penicillin}
No [deaths] in patients with {asthma}
The scan failed to show [metastases]
[Pneumonia] was ruled out.
[Pneumonia] was excluded.
{Asthma}, [pneumothorax] is not seen.
[Wheezing] absent.
[Wheezing] isn't present.
The [HIV test] was negative.
{Pneumonia} cannot be ruled out.
{Pneumonia} is not excluded.
{Pneumonia} has not been ruled out.
Cannot rule out {pneumonia}
Rule out {pneumonia}
{Patients} with {asthma} were excluded.
No change in {tumor} size
No more than two {chemotherapy} regimens
Not only {asthma} but also {eczema}
{Carcinoma}, not otherwise specified, of the {lung}
{Cough} with or without {fever}
Whether or not {surgery} was done
Presence or absence of {metastases}
{Diabetes}: Yes/No
{Diabetes}? No / Yes
{Diabetes}: No, Yes
{Diabetes} (yes or no) and {asthma}
Yes/No {diabetes}
If no, give the {reason}
{Patient} no. and {date of birth}
{Patient} No: {initials}
No. of {transfusions}
No of {transfusions}
{Non-small cell lung cancer}
non-{Hodgkin lymphoma}
non-[smoker]
{nonsmoker}
She is [pain]-free
{Disease}-free {survival}
{gluten}-free diet
Free {thyroxine}
Gram-negative {sepsis}
{Triple negative breast cancer}
{Breast cancer}, triple negative.
Exhaled NO predicts {asthma}
Normal {nose}, notable {nodule}, with {cough}
İİİİ no [rash]. {Fever}
🙂 no [rash]; {fever}""".splitlines()
CASES += [
    "No [fever]\n{Cough}",
    "No [fever] or\r\n[cough]",
    "No [fever]\n- {cough}",
    "no\0{rash}",
    "{rash}\0: no",
]


@pytest.mark.parametrize("marked", CASES)
def test_marked_findings(marked):
    marks = list(re.finditer(r"\[.*?\]|\{.*?\}", marked))
    spans = [(mark.start() - 2 * n, mark.end() - 2 * n - 2) for n, mark in enumerate(marks)]
    assert spans
    assert negated(re.sub(r"[\[\]{}]", "", marked), spans) == [mark[0][0] == "[" for mark in marks]


WORDS = "no|not|n't|without|rash|: none|was ruled out|but|.|(|)|\n|yes/|pain-free|non-smoker|İ|🙂| | | "
texts = st.lists(st.sampled_from(WORDS.split("|")), max_size=25).map("".join)


@given(st.lists(texts, max_size=5))
def test_a_batch_gives_what_its_documents_give_alone(documents):
    alone, origin = [], 0
    for text in documents:
        alone += [(origin + start, origin + end) for start, end in negated_ranges(text)]
        origin += len(text) + 1
    assert negated_ranges("\0".join(documents)) == alone


@given(texts | st.text())
def test_ranges_are_sorted_disjoint_and_inside_the_text(text):
    edges = [edge for scope in negated_ranges(text) for edge in scope]
    assert edges == sorted(set(edges))
    assert all(0 <= edge <= len(text) for edge in edges)


def test_a_long_text_with_no_sentence_end_takes_linear_time():
    text = ("no " + "rash " * 100) * 4000
    began = time.process_time()
    flags = negated(text, [(at, at + 4) for at in range(3, len(text), 503)])
    assert flags == [True] * 4000
    assert time.process_time() - began < 5
