import random
from pathlib import Path

import pytest

from rysann import Document, Vocabulary

FINDINGS = {"asthma": 1, "fever": 2, "cough": 3, "atrial fibrillation": 4, "diabetes mellitus": 9, "rash": 10}


@pytest.fixture(scope="session")
def vocabulary():
    return Vocabulary.open(Path(__file__).parent / "stored" / "terms.csv")


@pytest.fixture(scope="session")
def questions():
    """A house style: "history" and "patient" are never coded, and smoking implies tobacco use."""
    draw, found = random.Random(0), []
    for number in range(120):
        names = draw.sample(sorted(FINDINGS), draw.randint(1, 3))
        opening = draw.choice(["Does the patient have", "History of", "Has the patient a history of"])
        smokes = number % 4 == 0
        text = f"{opening} {' or '.join(names)}{' and smokes cigarettes' * smokes} at visit {number}?"
        ids = {f"X:{FINDINGS[name]}" for name in names} | ({"X:13"} if smokes else set())
        found.append(Document(f"q{number}", text, concepts=frozenset(ids)))
    return found
