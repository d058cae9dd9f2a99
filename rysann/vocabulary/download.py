"""Fetching a vocabulary from its publisher."""

import datetime
import logging
import re
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path, PurePosixPath
from urllib.parse import urljoin, urlsplit

from rysann.errors import InputError
from rysann.files import PathLike
from rysann.vocabulary.index_cache import build_store, download_path, open_store
from rysann.vocabulary.publishers import PUBLISHED
from rysann.vocabulary.store import Store

log = logging.getLogger("rysann")

_TIMEOUT_SECONDS = 30
_DATED_CUI_MAP = re.compile(rb"nci_code_cui_map_[0-9]{6}\.dat")


class _Absent(InputError):
    """The server works, but does not give this file."""


def download(name: str, target: PathLike | None = None, url: str | None = None) -> Store:
    """Fetch and index a vocabulary, which then opens by its name.

    `target` is a file or a MongoDB URI for a copy of the index. `url` is a mirror: the folder that holds the
    publisher's files, ending in "/", or the file itself where there is only one.
    """
    name = name.lower()
    if name not in PUBLISHED:
        raise InputError(f"cannot download {name!r}; the choices are {', '.join(PUBLISHED)}")
    if url is not None and not url.startswith(("http://", "https://")):
        raise InputError("a mirror's address must start with http:// or https://")
    kept = download_path(name)
    try:
        kept.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=kept.parent) as scratch:
            # One archive, put in place only once it has been indexed: a bad download loses nothing.
            fresh = Path(scratch) / kept.name
            with zipfile.ZipFile(fresh, "w") as archive:
                for choices in _addresses(name, url):
                    address = _fetch(choices, Path(scratch) / "file")
                    archive.write(Path(scratch) / "file", PurePosixPath(urlsplit(address).path).name or name)
                if PUBLISHED[name].cui_maps and _fetch_cui_map(name, address, Path(scratch) / "file"):
                    archive.write(Path(scratch) / "file", "cui_map.dat")
            try:
                store = open_store(fresh)
            except InputError as error:
                problem = str(error).removeprefix(str(fresh)).lstrip("/\\: ")
                raise InputError(f"the download of {name} is not usable: {problem}") from error
            fresh.replace(kept)
    except OSError as error:
        raise InputError(f"cannot write it: {error.strerror}", kept.parent) from error
    log.info("Use it with `--vocab %s`", name)
    return store if target is None else build_store(kept, target)


def _addresses(name: str, url: str | None) -> list[list[str]]:
    """For each file, the addresses to try in turn."""
    folder, files, _ = PUBLISHED[name]
    if url is not None and not url.endswith("/") and len(files) == 1:
        return [[url]]
    folder = (url or folder).rstrip("/") + "/"
    now = datetime.date.today().year
    years = (now, now + 1, now - 1)  # editions change over around New Year
    return [list(dict.fromkeys(folder + file.format(year=year) for year in years)) for file in files]


def _fetch_cui_map(name: str, beside: str, path: Path) -> bool:
    """Whether there is one. Its name holds a date, so the folder's listing is asked first."""
    from rysann.vocabulary.sources.ncit import is_cui_map

    listed: list[str] = []
    with suppress(InputError):
        _fetch([urljoin(beside, ".")], path)
        listed = sorted(map(bytes.decode, _DATED_CUI_MAP.findall(path.read_bytes())), reverse=True)
    for file in dict.fromkeys([*listed[:1], *PUBLISHED[name].cui_maps]):
        with suppress(_Absent):
            _fetch([urljoin(beside, file)], path)
            if is_cui_map(path.read_text("latin-1")):  # some servers answer any address with a page
                return True
    log.warning(
        "No map of codes to CUIs was found, so the output of tools that give CUIs cannot be used. "
        "Fetch nci_code_cui_map_*.dat from NCI, and give it as a further source"
    )
    return False


def _fetch(addresses: list[str], path: Path) -> str:
    """The address that had the file."""
    import pooch

    for address in addresses:
        shown = re.sub(r"(?<=://).*@", "", address)
        log.info("Downloading %s", shown)
        try:
            pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS, chunk_size=1 << 16)(address, str(path), None)
        except (OSError, ValueError) as error:  # requests' errors are all among these
            status = getattr(getattr(error, "response", None), "status_code", None)
            if status != 404 or address == addresses[-1]:
                reason = f"the server answered {status}" if status else getattr(error, "strerror", None)
                reason = reason or f"the connection failed ({type(error).__name__})"
                failure = _Absent if status in (401, 403, 404) else InputError
                raise failure(f"cannot download {shown}: {reason}") from None
        else:
            break
    return address
