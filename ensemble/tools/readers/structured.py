"""Tool output in JSON, JSON Lines, XML, or as Python prints it."""

import ast
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from ensemble.tools.reader import Reader, Record, Source

MAX_PRINTED_CHARACTERS = 8_000_000  # A syntax tree takes some hundred times the memory of its text.
_START = re.compile(r"\s*(?:\d+ : )?[\[{]\s*(?:[\[\]{}\"']|\d+:|$)")
# An empty list, or one for each document.
_EMPTY = re.compile(r"""\s*(?:\[\s*\]|\{\s*(?:"[^"]*"\s*:\s*\[\s*\]\s*,?\s*)*+\})\s*""")
_SPACE = re.compile(r"\s*")
_COUNTER = re.compile(r"^\d+ : ", re.MULTILINE)
_NUMPY = re.compile(r"\bnp\.(?:float|int|str_)\d*(?=\()")
_SINGLE_QUOTED_KEY = re.compile(r"[^\"']*'")
_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")


def has_keys(*keys: str) -> Callable[[Source], bool]:
    """A test for nested data with one of these keys, each a regular expression."""
    pattern = re.compile(rf"""(["'])(?:{"|".join(keys)})\1\s*:""")
    return lambda source: bool(_START.match(source.head) and pattern.search(source.content))


def has_root(pattern: str) -> Callable[[Source], bool]:
    root = re.compile(rf"<(?:{pattern})[\s>/]")
    return lambda source: source.head.lstrip().startswith("<") and bool(root.search(source.head))


def values(source: Source) -> list[Any]:
    """The values in a file, one after another."""
    if _SINGLE_QUOTED_KEY.match(source.content):
        return _printed(source)
    return json_values(source.content, source)


def json_values(text: str, source: Source) -> list[Any]:
    decoder, found, at = json.JSONDecoder(strict=False), [], 0
    try:
        while (space := _SPACE.match(text, at)) and space.end() < len(text):
            value, at = decoder.raw_decode(text, space.end())
            found.append(value)
    except json.JSONDecodeError as error:
        cut = not text[error.pos :].strip() or error.msg.startswith("Unterminated")
        reason = "it ends early; did the tool finish?" if cut else error.msg
        raise source.error(f"malformed JSON: {reason}", error.lineno) from error
    return found


def _printed(source: Source) -> list[Any]:
    """Only literals are read: nothing in the file runs."""
    if len(source.content) > MAX_PRINTED_CHARACTERS:
        raise source.error(f"printed output over {MAX_PRINTED_CHARACTERS:,} characters; save it as JSON")
    text = _NUMPY.sub("", _COUNTER.sub("", source.content.strip(" ")))
    try:
        statements = ast.parse(text).body
        return [ast.literal_eval(getattr(statement, "value", statement)) for statement in statements]
    except (MemoryError, SyntaxError, ValueError) as error:
        raise source.error("neither JSON nor a Python literal", getattr(error, "lineno", None)) from error


def results(value: Any, is_result: Callable[[Any], bool], doc_id: str = "") -> Iterator[tuple[str, Any]]:
    """Each document's result with its id, from one result, a list of them, or an object keyed by id."""
    if is_result(value):
        own = value.get("doc_id", value.get("id", doc_id)) if isinstance(value, dict) else doc_id
        yield str(own), value
    elif isinstance(value, list):
        for item in value:
            yield from results(item, is_result, doc_id)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from results(item, is_result, str(key))
    else:
        raise ValueError(f"expected a document's result, found {value!r}")


def list_with(key: str) -> Callable[[Any], bool]:
    """A test for a result that is a list of objects with this key, or an empty list."""
    return lambda value: isinstance(value, list) and all(isinstance(i, dict) and key in i for i in value[:1])


def each_result(source: Source, is_result: Callable[[Any], bool]) -> Iterator[tuple[str, Any]]:
    for value in values(source):
        yield from results(value, is_result)


def xml_root(source: Source) -> Any:
    from rysann.formats.syntax.xml import parse_xml

    # The text is decoded already, so its declared encoding no longer holds.
    return parse_xml(_DECLARATION.sub("", source.content).encode(), source.path)


NOTHING_FOUND = Reader(
    "empty list",
    lambda source: bool(_START.match(source.head) and _EMPTY.fullmatch(source.content)),
    lambda _: [Record()],
)
