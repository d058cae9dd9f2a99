"""What a review file remembers of how it was opened, so that a restart goes on with the same review."""

import logging
import os
import shlex
from collections.abc import Callable, Collection, Mapping
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from ensemble.reviews.store import Store
from rysann import InputError, Vocabulary
from rysann.files import PathLike
from rysann.vocabulary.vocabulary import index_of

READING = ("text_column", "id_column", "label_column", "answers", "sheet", "encoding", "column", "terms")
# Only these options are ever taken from a file, which may be someone else's. None of them can run code, or
# say where text is sent.
_FILES = ("library", "exclude", "model", "tool", "tools", "parameters", "abbreviations", "triggers")
RECALLED = (*_FILES, "exclude_descendants", "merge", "threshold", "members", "preset", "nested")
# These are noted only to say that they are missing.
_NOTED = ("live", "llm")
# An option that is given ends these remembered ones too.
_REPLACES = {
    "model": ("merge", "threshold", "members", "preset", "parameters"),
    "merge": ("model", "threshold"),
    "tool": ("tools",),
    "tools": ("tool",),
    "exclude": ("exclude_descendants",),
}
log = logging.getLogger("rysann")


def review_file(form: PathLike, decisions: PathLike | None) -> Path:
    return Path(decisions or f"{Path(form).absolute()}.review.sqlite")


def recall(path: Path) -> dict[str, Any]:
    if not path.is_file() or not path.stat().st_size:
        return {}
    with closing(Store(path)) as store:
        # Format 1 kept no settings, but the ids of answer choices tell one of them.
        return store.settings() or {"answers": any(q.item.is_answer for q in store.questions().values())}


def reading_options(given: Mapping[str, Any], remembered: Mapping[str, Any]) -> dict[str, Any]:
    """The options of `Form`. Those left out are the review's own."""
    kept = {name: remembered[name] for name in READING if remembered.get(name) and not given.get(name)}
    if given.get("terms") is False:
        kept.pop("terms", None)
    _announce(kept)
    # Only a new review guesses whether its form is a list of terms.
    return {**given, "terms": given.get("terms") or False, **kept} if remembered else dict(given)


def set_up(given: Mapping[str, Any], remembered: Mapping[str, Any], path: Path) -> dict[str, Any]:
    """The options that make the ensemble, with absolute paths. Those left out are the review's own."""
    chosen = {name: given[name] for name in (*RECALLED, *_NOTED) if _is_given(given.get(name))}
    return recalled(chosen, remembered, path) | _relocated(chosen, os.path.abspath)


def recalled(chosen: Collection[str], remembered: Mapping[str, Any], path: Path) -> dict[str, Any]:
    """The remembered options that none of the `chosen` ones replaces."""
    ended = {*chosen, *(other for name in chosen for other in _REPLACES.get(name, ()))}
    stored = remembered.get("set_up") or {}
    kept = {name: stored[name] for name in RECALLED if name in stored and name not in ended}
    kept = _relocated(kept, partial(_found_again, old_folder=remembered.get("folder", ""), review=path))
    _announce(kept)
    return kept


def remembered_index(remembered: Mapping[str, Any], path: Path) -> str | None:
    """The file of the review's vocabulary. None stands for the default, if nothing speaks against it."""
    title, index = remembered.get("vocabulary"), remembered.get("index")
    if isinstance(index, str) and os.path.isabs(index) and os.path.isfile(index):
        return index
    if title and title != Vocabulary.open().title:
        raise InputError(f"this review uses the vocabulary {title}; say where it is with --vocab", path)
    return None


def update(
    store: Store, reading: Mapping[str, Any], vocabulary: Vocabulary, options: Mapping[str, Any] | None
) -> list[str]:
    """Remember today's settings, and say where they differ from the last ones.

    A caller in Python makes the ensemble and has no `options`, so the last command's stay remembered.
    """
    # A database's address may hold a password, so only a file is remembered.
    index = str(getattr(index_of(vocabulary).store, "path", ""))
    before, now = store.settings(), {name: reading.get(name) for name in READING}
    commanded = {} if options is None else {"set_up": options, "folder": str(store.path.absolute().parent)}
    store.remember(now | commanded | {"vocabulary": vocabulary.title, "index": index})
    notices = [
        f"This review had {_spelled({name: before[name]})}, and now has {_spelled({name: now[name]})}."
        for name in READING
        if before.get(name) and now[name] and before[name] != now[name]
    ]
    earlier = before.get("set_up") or {}
    if options is not None and (dropped := {name: earlier[name] for name in earlier if name not in options}):
        notices.append(f"This review had {_spelled(dropped)}, and now runs without.")
    return notices


def typed(options: Mapping[str, Any]) -> list[str]:
    words: list[str] = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        for each in (value if isinstance(value, list) else [value]) if _is_given(value) else ():
            words += [flag] if each is True else [flag, str(each)]
    return words


def _relocated(options: Mapping[str, Any], locate: Callable[[str], str]) -> dict[str, Any]:
    """With `locate` applied to every path. A tool's path may have its name before it."""

    def moved(name: str, value: str) -> str:
        tool, equals, path = value.partition("=")
        is_named = name == "tool" and equals and not os.path.exists(value)
        return f"{tool}={locate(path)}" if is_named else locate(value)

    result = dict(options)
    for name in options.keys() & set(_FILES):
        value = options[name]
        result[name] = (
            [moved(name, each) for each in value] if isinstance(value, list) else moved(name, value)
        )
    return result


def _found_again(path: str, old_folder: str, review: Path) -> str:
    """A file that lay in the review's folder is first looked for where that folder is now."""
    places = [Path(path)]
    if old_folder and Path(path).is_relative_to(old_folder):
        places.insert(0, review.absolute().parent / Path(path).relative_to(old_folder))
    for place in places:
        if place.exists():
            return str(place)
    raise InputError(
        f"this review uses {path}, which is gone; give its new place, or go on without it with --forget "
        "(forget=True in Python)",
        review,
    )


def _is_given(value: object) -> bool:
    return value is not None and value is not False and value != []


def _spelled(options: Mapping[str, Any]) -> str:
    return shlex.join(typed(options))


def _announce(kept: Mapping[str, Any]) -> None:
    if kept:
        log.info("The review goes on with %s", _spelled(kept))
