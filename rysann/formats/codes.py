"""The codes on a form's questions."""

from typing import NamedTuple


class Code(NamedTuple):
    """A concept for a question. Only one that a person confirmed is a gold label when the form is read."""

    concept_id: str
    name: str = ""
    confirmed: bool = False
