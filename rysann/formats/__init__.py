"""Forms and corpora, read and written. A format's libraries are imported when a file of it is met."""

from rysann.formats.forms.codes import Code
from rysann.formats.inputs import read_annotations, read_documents, stream_documents, stream_terms
from rysann.formats.tables.lists import read_abbreviations, read_judgements, write_judgements
from rysann.formats.writers import is_form, write_annotations, write_form

__all__ = [
    "Code",
    "is_form",
    "read_abbreviations",
    "read_annotations",
    "read_documents",
    "read_judgements",
    "stream_documents",
    "stream_terms",
    "write_annotations",
    "write_form",
    "write_judgements",
]
