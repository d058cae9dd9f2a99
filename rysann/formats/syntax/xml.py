"""The one safe XML parse: no external entities, no DTD, no network, bounded expansion and depth."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import IO, Any, cast

from lxml import etree

from rysann.errors import InputError
from rysann.files import PathLike, decode_as
from rysann.formats.source import Source

Element = Any
# Without `huge_tree`, libxml2 refuses nesting past 256 levels, a text past 10 MB and entities that multiply.
SAFE: dict[str, Any] = {
    "resolve_entities": "internal",
    "no_network": True,
    "load_dtd": False,
    "huge_tree": False,
}
ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def parse_xml(data: bytes, path: PathLike, encoding: str | None = None) -> Element:
    """The root element. `path` names the file in errors, and `encoding` overrides the declared one."""
    if encoding:
        data = decode_as(data, path, encoding)[0].encode()
    parser = etree.XMLParser(strip_cdata=False, encoding=encoding and "utf-8", **SAFE)
    with _as_input_error(path):
        return etree.parse(io.BytesIO(data), parser).getroot()


def stream_xml(path: PathLike | Source, tag: str) -> Iterator[Element]:
    """Each element of this name, in any namespace. It is freed when the next is asked for."""
    source = path if isinstance(path, Source) else Source(path)
    with source.open() as stream, _as_input_error(source.path):
        for _, element in etree.iterparse(stream, tag=f"{{*}}{tag}", encoding=source.encoding, **SAFE):
            yield element
            element.clear()
            while element.getprevious() is not None and element.getparent() is not None:
                del element.getparent()[0]


def check_xml(source: Source) -> None:
    """For a file that another parser reads: refuse it here, with the line, if it is malformed or unsafe."""
    # Such a parser may expand even the entities that are never used.
    sizes: dict[str, int] = {}
    for name, _, text in re.findall(r"""<!ENTITY\s+(\S+)\s+(["'])(.*?)\2""", source.head, re.DOTALL):
        sizes[name] = len(text) + sum(sizes.get(inner, 0) for inner in re.findall(r"&([^&;]+);", text))
        if sizes[name] > len(source.head):
            raise source.error("malformed or unsafe XML: its entities multiply")
    with source.open() as stream, _as_input_error(source.path):
        parser = etree.XMLParser(target=SimpleNamespace(close=lambda: None), **SAFE)
        etree.parse(cast(IO[bytes], stream), parser)


def local_name(element: Element) -> str:
    """The tag without its namespace; empty for a comment."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def legal(text: str) -> str:
    """With a space for each character that XML cannot hold, so that offsets stay."""
    return ILLEGAL.sub(" ", text)


@contextmanager
def _as_input_error(path: PathLike) -> Iterator[None]:
    try:
        yield
    except LookupError as error:
        if type(error) is not LookupError:
            raise
        raise InputError("XML cannot be read in this encoding; save it as UTF-8", path) from error
    except etree.XMLSyntaxError as error:
        reason = re.sub(r",? (line \d+|(use|try) XML_PARSE|see xmlCtxt).*", "", " ".join(error.msg.split()))
        raise InputError(f"malformed or unsafe XML: {reason}", path, error.lineno or None) from error
