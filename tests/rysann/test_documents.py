import copy
import pickle

import pytest

from ensemble import to_frame
from rysann import Annotation, Document
from rysann.documents import set_attributes

FOUND = Annotation("q1", 0, 6, "Asthma", "T:1", role="main", experiencer="family", rank=2)


@pytest.mark.parametrize(
    "passed", [copy.deepcopy, lambda a: pickle.loads(pickle.dumps(a)), lambda a: a._replace(score=1.0)]
)
def test_attributes_travel_with_an_annotation(passed):
    after = passed(FOUND)
    assert (after.role, after.experiencer, after.rank, after.form) == ("main", "family", 2, "")
    assert len(after) == 14 and after == FOUND


def test_attributes_change_only_in_a_copy():
    assert FOUND._replace(role="qualifier").role == "qualifier"
    with pytest.raises(AttributeError):
        FOUND.role = "qualifier"
    assert FOUND.role == "main"


def test_attributes_set_in_bulk_reach_a_frame():
    found = [Annotation("q1", None, None, "", id) for id in "ABC"]
    set_attributes(found, role=["", "qualifier", "main"], rank=[1, 2, 3])
    assert to_frame(found).select("role", "rank").rows() == [("", 1), ("qualifier", 2), ("main", 3)]


def test_concepts_are_the_first_of_each_required_group():
    document = Document("q1", "Asthma", required=[["B", "A"], "C"], optional=["D"])
    assert (document.concepts, document.required) == ({"B", "C"}, ({"A", "B"}, {"C"}))
    assert Document("q1", "Other", optional=["D"]).concepts == frozenset()
    assert Document("q1", "Other").concepts is None
