import re

import numpy as np
import pytest

from rysann.text.context.reader import ContextReader, negations
from rysann.text.tokens import tokenize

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
Must not be [pregnant] and must attend every {visit}
Men who are not [sterile] should use {contraception}
Is not [nursing] and agrees to use {contraception}
Has no [pacemaker] and can undergo {MRI}
No [surgery], regardless of {age}
Must use {contraception} or must not otherwise be [fertile]
No patient should have [diabetes]
No [fever], nor should there be a [rash]
None of the following must be present: [ascites], [jaundice]
[Metastases] must be absent.
[Toxicity] should have resolved by day 1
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
    "Denies:\n- [nausea]\n- [vomiting]\n\nReports {cough}",
    "Denies:\n1. [Nausea]\n2. [Vomiting]\nHas {cough}",
    "Negative for:\n[Nausea]\n[Vomiting]\n\n{Cough}",
    "Denies: [nausea], [vomiting]. {Cough}",
    "Exclusion criteria:\n- {asthma}\n- no [consent]\n- {pregnancy}",
    "{Diabetes}? No\nYes",
    "[weight loss] (-), {fever} (+)",
    "[weight loss] (-) {fever} (+) [cough](-)",
    "(-) [weight loss] (+) {fever} (-) [cough]",
    "ROS: (+) {fever}, (-) [cough]",
    "[HIV] -ve, {HBV} +ve",
    "-ve for [rash], +ve for {fever}",
    "Gram -ve {sepsis}",
    "(-)-{epicatechin} and {fever}",
    "Lack of energy or {headache}",
    "Could not stop {coughing}",
    "Not being able to stop or control {worrying}",
    "{Pain} not relieved by {aspirin}",
]


def negated(text, spans):
    start, end = np.array(spans, np.int64).T
    return negations(ContextReader().of_spans(tokenize([text]), np.zeros(len(spans), np.int64), start, end))


@pytest.mark.parametrize("marked", CASES)
def test_marked_findings(marked):
    marks = list(re.finditer(r"\[.*?\]|\{.*?\}", marked))
    spans = [(mark.start() - 2 * n, mark.end() - 2 * n - 2) for n, mark in enumerate(marks)]
    assert spans
    assert negated(re.sub(r"[\[\]{}]", "", marked), spans) == [mark[0][0] == "[" for mark in marks]
