"""What the API's description says beside the schemas: its limits, and examples that work as they stand."""

from typing import Any

import numpy as np

from ensemble.web.guard import MAX_REQUESTS
from ensemble.web.service import schemas
from ensemble.web.slow_clients import LEAST_BYTES_A_SECOND, WAIT_SECONDS
from rysann import Vocabulary
from rysann.vocabulary.vocabulary import describe, index_of

LIMITS = f"""\
- A request may have {schemas.MAX_BYTES:,} bytes. A larger one gets status 413.
- A batch may have {schemas.MAX_DOCUMENTS:,} documents, a request {schemas.MAX_TOOLS} tools, and a text for \
/api/spots {schemas.MAX_PLAYGROUND_CHARACTERS:,} characters. More gets status 422.
- {MAX_REQUESTS} requests may be under way at once. The next gets status 429.
- Headers must arrive within {WAIT_SECONDS:.0f} seconds. A body has as long again, and one more second \
for each {LEAST_BYTES_A_SECOND:,} bytes. A slower one gets status 408."""


def text_examples(vocabulary: Vocabulary) -> dict[str, Any]:
    """A tool's ids must be known, so its example has a concept of the vocabulary that is served."""
    (concept,) = vocabulary.lookup("asthma")[:1] or describe(index_of(vocabulary), np.array([0]))
    table = f"doc_id\tstart\tend\tconcept_id\tscore\nq1\t0\t{len(concept.name)}\t{concept.id}\t0.9\n"
    voted = {"id": "q1", "text": f"{concept.name}?", "tools": {"my_tool": table, "found_nothing": ""}}
    return {
        "plain": {"summary": "Plain example", "value": {"text": schemas.EXAMPLE}},
        "tools": {"summary": "Example with tools", "value": voted},
    }
