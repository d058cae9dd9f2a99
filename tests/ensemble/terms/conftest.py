import pytest

from ensemble import Ensemble

CONCEPTS = """id,name,synonyms
X:1,Sodium measurement in serum or plasma,
X:2,Potassium measurement in serum or plasma,
X:3,Other,
X:4,Response declined,Prefer not to answer
X:5,Asthma,Bronchial asthma
X:6,Type 1 diabetes mellitus,
X:7,Type 2 diabetes mellitus,
X:8,Nitric oxide,NO
X:9,HER2+,
X:10,HER2-,
X:11,Picomole per liter,
X:12,Nanomole per liter,
X:13,Fever,Pyrexia
X:14,Mumps virus,
X:15,Mumps vaccine,
X:16,Intensive care unit,
X:17,Creatinine,
X:18,Unknown,Do not know
X:19,Phase II trial,2
X:20,Second grade,2
X:21,Pain score two,2
"""


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    (path := tmp_path_factory.mktemp("terms") / "small.csv").write_text(CONCEPTS)
    return path


@pytest.fixture(scope="session")
def mapper(small):
    return Ensemble(small)
