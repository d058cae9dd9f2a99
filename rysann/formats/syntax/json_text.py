"""JSON, parsed with limits and edited in place. Writing it anew would change 1.50 to 1.5, and the layout."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any

from rysann.errors import InputError
from rysann.files import PathLike
from rysann.formats.syntax.splicing import Splice, indentation, space_before

MAX_DEPTH = 200
TOKEN = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*:)?|[\[\]{},]')
Route = tuple[str | int, ...]
# For each object and array: where its key starts (or itself, with no key), and its start and end.
Places = dict[Route, tuple[int, int, int]]


def parse_json(text: str, path: PathLike, line: int | None = None) -> Any:
    try:
        value = json.loads(text, strict=False)
        if re.search(r"\\u[dD]", text):
            json.dumps(value, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        raise InputError(f"malformed JSON: {error.msg}", path, line or error.lineno) from error
    except RecursionError as error:
        raise InputError(f"JSON nested more than {MAX_DEPTH} deep", path, line) from error
    except ValueError as error:
        raise InputError("malformed JSON: half a surrogate pair, or an endless number", path, line) from error
    level = [value]
    for _ in range(MAX_DEPTH):
        inner = (v.values() if isinstance(v, dict) else v for v in level if isinstance(v, dict | list))
        if not (level := [v for values in inner for v in values if isinstance(v, dict | list)]):
            return value
    raise InputError(f"JSON nested more than {MAX_DEPTH} deep", path, line)


def objects(parent: dict[str, Any], key: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """The objects of an array, with their indexes."""
    values = parent.get(key) or []
    if not isinstance(values, list) or not all(isinstance(value, dict) for value in values):
        raise ShapeError(f"{key!r} must be a list of objects")
    return enumerate(values)


class ShapeError(ValueError):
    """Well-formed JSON that is not laid out as its format says."""


def containers(text: str) -> Places:
    places: Places = {}
    route: list[Any] = []
    unclosed = []
    key_start = 0
    for token in TOKEN.finditer(text):
        mark = token[0][0]
        if token[2]:
            route[-1], key_start = json.loads(token[1], strict=False), token.start()
        elif mark in "[{":
            keyed = route and isinstance(route[-1], str)
            unclosed.append((key_start if keyed else token.start(), token.start()))
            route.append(0 if mark == "[" else "")
        elif mark in "]}":
            route.pop()
            places[tuple(route)] = (*unclosed.pop(), token.end())
        elif mark == "," and isinstance(route[-1], int):
            route[-1] += 1
    return places


def array_splices(
    text: str, places: Places, route: Route, dropped: Collection[int], new: list[str]
) -> list[Splice]:
    """Drop and add objects in an array. The array is made if it is missing, and removed if it ends empty."""
    if route not in places:
        _, start, end = places[route[:-1]]
        first = end - len(text[start + 1 : end].lstrip())
        outer = indentation(text, first)
        values = ",".join((outer and outer + "  ") + value for value in new)
        at = end - 1 - len(space_before(text, end - 1))
        return [Splice(at, at, f',{outer}"{route[-1]}": [{values}{outer}]')]
    key, start, end = places[route]
    values_kept, n = [], 0
    while (*route, n) in places:
        _, first, last = places[(*route, n)]
        if n not in dropped:
            values_kept.append(space_before(text, first) + text[first:last])
        n += 1
    if values_kept or new:
        inner = indentation(text, places[(*route, 0)][1]) if n else ""
        values = ",".join(values_kept + [inner + value for value in new])
        return [Splice(start, end, f"[{values}{space_before(text, end - 1)}]")]
    before = key - len(space_before(text, key))
    if text[before - 1] == ",":
        return [Splice(before - 1, end, "")]
    comma = re.compile(r"\s*,").match(text, end)
    return [Splice(before, comma.end() if comma else end, "")]
