"""Runs text2term for benchmarks/terms.py, in whichever Python has it. JSON goes in, and JSON comes out.

The vocabulary is handed over in memory, so the time that text2term needs to read an OWL file is not counted.
"""

import json
import sys
import time

from text2term.term import OntologyTerm
from text2term.tfidf_mapper import TFIDFMapper

if __name__ == "__main__":
    job = json.load(sys.stdin)
    concepts = {id: OntologyTerm(id, {name}, synonyms=set(others)) for id, name, others in job["concepts"]}
    start = time.process_time()
    places = list(range(len(job["terms"])))
    table = TFIDFMapper(concepts).map(job["terms"], places, max_mappings=job["top"], min_score=0.3)
    seconds = time.process_time() - start
    ranked: list[list[tuple[float, str]]] = [[] for _ in places]
    for place, id, score in table[["Source Term ID", "Mapped Term IRI", "Mapping Score"]].to_numpy():
        ranked[place].append((score, id))
    json.dump({"seconds": seconds, "ranked": ranked}, sys.stdout)
