"""What it takes to run an annotator as a member, and where the adapters are found."""

import os
import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib.metadata import EntryPoint, PackageNotFoundError, entry_points, version
from pathlib import Path
from typing import Any

from ensemble.tools.reader import Mention
from rysann.errors import InputError
from rysann.vocabulary.vocabulary import Concept

ENTRY_POINT_GROUP = "rysann.live_members"
# Each is a module beside this one, and an extra of the same name.
BUILT_IN = ("fasthpocr", "gilda", "oger", "spacy")

Annotate = Callable[[list[str]], Iterable[Iterable[Mention]]]


def stamp_of(setting: Any) -> str:
    """The setting, with the size and age of each file that it names."""
    if not isinstance(setting, str):
        return uuid.uuid4().hex  # What an object does cannot be known, so its answers last for one run.
    files = [Path(setting).resolve(), *Path(setting).resolve().rglob("*")] if os.path.exists(setting) else []
    states = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.is_file()]
    return repr([setting, sorted(states)])


@dataclass(frozen=True)
class Adapter:
    """`start(concepts, setting)` prepares the tool, and returns a function from texts to each one's mentions.

    `settings` lists the settings that it takes, the default first. It is None if a setting is free text, such
    as a path; that may name code, so it is never taken from a model.
    `packages` must be installed. Answers are cached until one of them, or `stamp(setting)`, changes.
    """

    start: Callable[[Iterable[Concept], Any], Annotate]
    settings: tuple[str, ...] | None = ()
    packages: tuple[str, ...] = ()
    stamp: Callable[[Any], str] = stamp_of


def adapter_for(name: str) -> tuple[Adapter, list[str]]:
    """The adapter of this name, and the versions of what it runs. No other adapter is imported."""
    entries = {entry.name: entry for entry in entry_points(group=ENTRY_POINT_GROUP)}
    entries |= {own: EntryPoint(own, f"{__package__}.{own}:ADAPTER", ENTRY_POINT_GROUP) for own in BUILT_IN}
    if name not in entries:
        raise InputError(
            f"there is no live member {name!r}; choose from {', '.join(sorted(entries))}, "
            "or install the package that adds it"
        )
    entry = entries[name]
    try:
        adapter = entry.load()
    except Exception as error:
        raise InputError(f"the live member {name} did not load: {error}") from error
    if not isinstance(adapter, Adapter):
        raise InputError(f"the live member {name} did not load: {entry.value} is no ensemble.tools.Adapter")
    try:
        return adapter, [entry.dist.version if entry.dist else "", *map(version, adapter.packages)]
    except PackageNotFoundError as error:
        wanted = f'"rysann[{name}]"' if name in BUILT_IN else " ".join(adapter.packages)
        raise InputError(f"the live member {name} needs {error.name}; run: pip install {wanted}") from error
