"""Documents as another tool's input, with ids that find their way back and offsets that stay."""

import logging
import re
import shlex
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from rysann.documents import Document
from rysann.errors import InputError
from rysann.files import PathLike, replacing, replacing_folder
from rysann.formats.reading import counted

FILE_LIST = ".rysann-files"
MAX_ID_CHARACTERS = 200


class _Target(NamedTuple):
    """`output` is what goes after the input's name to name the output; empty if the tool writes beside it."""

    command: str
    output: str
    ascii_only: bool = True


# MetaMap refuses non-ASCII text, and the Java tools read files in whatever the platform's charset is.
_TARGETS = {
    "metamap": _Target("metamap --sldiID -N {input} {output}", ".mmi"),
    "metamaplite": _Target("metamaplite.sh --filelistfn={files}", ""),
    "ctakes": _Target('runClinicalPipeline.sh -i {input} --xmiOut {output} --key "$UMLS_API_KEY"', "-ctakes"),
    "noble": _Target(
        'java -jar NobleCoderTool.jar -terminology "$NOBLE_TERMINOLOGY" -input {input} -output {output} '
        "-search best-match",
        "-noble",
    ),
    "neji": _Target('neji.sh -i {input} -if RAW -o {output} -of A1 -d "$NEJI_DICTIONARIES"', "-neji"),
    "oger": _Target(
        "oger run -i {input} -f txt -o {output} -e tsv -c termlist_path \"$OGER_TERMLIST\" -t glob '*.txt'",
        "-oger",
        ascii_only=False,
    ),
}
_PUNCTUATION = dict(zip("‐‑‒–—−‘’“”", "------''\"\"", strict=True))


def export_for(tool: str, documents: Iterable[Document], path: PathLike) -> str:
    """Write the tool's input (a file for MetaMap, else a folder), and return the command to run."""
    name = re.sub(r"[\W_]|coder$", "", tool.lower())
    if name not in _TARGETS:
        raise InputError(f"cannot export for {tool!r}; choose one of {', '.join(_TARGETS)}")
    target, path = _TARGETS[name], Path(path).resolve()
    texts = _by_safe_id(list(documents), target.ascii_only)
    if name == "metamap":
        with replacing(path) as scratch:
            lines = (f"{key}|{text.replace(chr(10), ' ')}\n" for key, text in texts.items())
            scratch.write_bytes("".join(lines).encode())
    else:
        _write_folder(path, texts)
    # The command's default name gives "ctakes-output", not "ctakes-input-ctakes".
    output = f"{path}{target.output}".replace(f"{name}-input-{name}", f"{name}-output")
    places = {"input": str(path), "output": output, "files": str(path / FILE_LIST)}
    quoted = {key: shlex.quote(value) for key, value in places.items()}
    logging.getLogger("rysann").info(
        "Wrote %s to %s. Once the tool has run, add: --tool %s=%s",
        counted(len(texts), "document"),
        path,
        name,
        quoted["output"],
    )
    prepare = "mkdir -p {output} && " if target.output.startswith("-") else ""
    return (prepare + target.command).format(**quoted)


def _by_safe_id(documents: list[Document], ascii_only: bool) -> dict[str, str]:
    """Percent-encoded ids pass through any tool and file system, even one that ignores case."""
    ids = {document.id for document in documents}
    if len(ids) < len(documents) or "" in ids:
        raise InputError("each document needs an id of its own to be exported")
    spellings = Counter(doc_id.lower() for doc_id in ids)
    texts = {}
    for document in documents:
        unsafe = "[^a-z0-9_-]" if spellings[document.id.lower()] > 1 else "[^A-Za-z0-9_-]"
        key = re.sub(unsafe, lambda found: "%" + found[0].encode().hex("%").upper(), document.id)
        if len(key) > MAX_ID_CHARACTERS or (key != document.id and key in ids):
            raise InputError(f"the id {document.id[:80]!r} cannot be written as a file name; choose another")
        # One character for one, so that offsets stay. Bars part the fields of several tools' output.
        text = re.sub(r"[\x00-\x09\x0b-\x1f\x7f|]", " ", document.text)
        if text.strip():
            texts[key] = re.sub(r"[^\x00-\x7f]", lambda found: _ascii(found[0]), text) if ascii_only else text
    if not texts:
        raise InputError("there is no text to export")
    return texts


@cache
def _ascii(character: str) -> str:
    plain = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    return plain if len(plain) == 1 else " " if character.isspace() else _PUNCTUATION.get(character, "*")


def _write_folder(path: Path, texts: dict[str, str]) -> None:
    if path.exists() and not (path.is_dir() and _replaceable(path)):
        raise InputError("it holds other files than an earlier export's; name a new folder", path)
    with replacing_folder(path) as new:
        for key, text in texts.items():
            (new / f"{key}.txt").write_bytes(text.encode())
        (new / FILE_LIST).write_bytes("".join(f"{path / key}.txt\n" for key in texts).encode())


def _replaceable(folder: Path) -> bool:
    listed = folder / FILE_LIST
    ours = {Path(line).name for line in listed.read_text("utf-8").splitlines()} if listed.is_file() else set()
    return all(entry.name in ours or entry == listed for entry in folder.iterdir())
