"""No command writes over a file that it reads."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ensemble.cli.options import Tools, Vocabulary


def files_named(arguments: Mapping[str, Any]) -> Iterator[str | Path]:
    """Any argument that names a file is taken to be read, so that a new option needs no line here."""
    for name, value in arguments.items():
        for text in value if isinstance(value, list) else [value]:
            if isinstance(text, str) and (text == "-" or os.path.exists(text)):
                yield text
            elif isinstance(text, str) and os.path.isfile(setting := text.partition("=")[2]):
                yield setting
        if name == "vocab":
            yield from Vocabulary(vocab=value).files_read()
    yield from Tools(arguments.get("tool"), arguments.get("tools")).files()


def check_output(path: str | None, arguments: Mapping[str, Any]) -> None:
    """Refuse, before any long work, an output that has no folder or would replace an input."""
    from rysann.errors import InputError
    from rysann.formats.folders import would_replace

    if path is None or path == "-":
        return
    if not Path(path).parent.is_dir():
        raise InputError("cannot write it: its folder does not exist", path)
    if would_replace(path, files_named(arguments)):
        raise InputError("the output would replace this input; choose another name", path)
