"""Every known reader, and the choice among them."""

import logging
from functools import cache

from ensemble.tools.reader import Reader, Record, Source
from ensemble.tools.readers import (
    bioportal,
    ctakes,
    interchange,
    medcat,
    metamap,
    metamaplite,
    mmi,
    neji,
    noble,
    oger,
    quickumls,
    scispacy,
    structured,
)
from rysann.errors import InputError

ENTRY_POINT_GROUP = "rysann.tool_readers"

# The first that recognises a file reads it, so formats known by their first characters precede the rest.
BUILT_IN = (
    *(ctakes.XMI, ctakes.XCAS, ctakes.TABLE, interchange.BIOC_XML, noble.RESULTS, neji.OWN, interchange.BRAT),
    *(structured.NOTHING_FOUND, metamap.JSON, metamaplite.JSON, bioportal.JSON, quickumls.MATCHES),
    *(interchange.BIOC_JSON, scispacy.DOC, medcat.ENTITIES, ctakes.REST, neji.JSON),
    *(interchange.TABLE, oger.TSV, interchange.PUBTATOR, mmi.METAMAP, mmi.METAMAPLITE, metamap.XML),
)


@cache
def readers() -> tuple[Reader, ...]:
    """Readers from other packages come first, so that one can take over a dialect of a built-in format."""
    from importlib.metadata import entry_points

    added = []
    for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name):
        try:
            reader = entry.load()
            if not isinstance(reader, Reader):
                raise TypeError(f"{entry.value} is not an ensemble.tools.Reader")
            added.append(reader)
        except Exception as error:  # Another package's fault must not stop the built-in formats.
            logging.getLogger("rysann").warning("The tool reader %s did not load: %s", entry.name, error)
    return (*added, *BUILT_IN)


def reader_for(source: Source) -> Reader | None:
    if source.is_workbook:
        return interchange.TABLE
    return next((reader for reader in readers() if reader.recognises(source)), None)


def unrecognised(source: Source) -> InputError:
    if not source.head.strip():
        return source.error("it is empty")
    return source.error("not the output of a known tool, nor a table with the columns doc_id and concept_id")


def parse(reader: Reader, source: Source) -> list[Record]:
    """Readers index into what they expect, so a lookup or conversion that fails means a malformed file."""
    try:
        return [_checked(record) for record in reader.read(source)]
    except InputError:
        raise
    except KeyError as error:
        raise source.error(f"malformed {reader.name}: an entry has no {error}") from error
    except (AttributeError, IndexError, OverflowError, RecursionError, TypeError, ValueError) as error:
        raise source.error(f"malformed {reader.name}: {str(error)[:200]}") from error


def _checked(record: Record) -> Record:
    """JSON can hold any value anywhere."""
    texts = [record.id, record.text]
    for mention in record.mentions:
        texts += (mention.text, mention.concept_id, *mention.other_ids)
        if mention.negated not in (None, True, False):
            raise ValueError(f"negation is {mention.negated!r}, not true or false")
    try:
        "".join(texts).encode()
    except (TypeError, UnicodeError) as error:
        raise ValueError("an id or a text is not a valid string") from error
    return record
