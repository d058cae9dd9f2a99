"""Fail unless the installed rysann holds all its files, claims no other name, and works offline."""

import os
import subprocess
import sys
import tempfile
from importlib.metadata import files

listing = ["git", "-C", sys.argv[1], "ls-files", "rysann", "ensemble", "models"]
tracked = subprocess.run(listing, check=True, capture_output=True, text=True).stdout.splitlines()
wanted = {f"rysann_{path}" if path.startswith("models/") else path for path in tracked}
installed = {path.as_posix() for path in files("rysann") or ()}
if missing := wanted - installed:
    sys.exit(f"not installed: {', '.join(sorted(missing))}")
names = {path.split("/")[0] for path in installed if ".dist-info/" not in path} - {".."}
if names != {"rysann", "ensemble", "rysann_models"}:
    sys.exit(f"the install claims the names {', '.join(sorted(names))}")


def refuse_the_network(event: str, arguments: tuple[object, ...]) -> None:
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        print(f"a first run used the network: {event}", file=sys.stderr, flush=True)
        os._exit(1)  # An exception could be caught and forgotten.


sys.addaudithook(refuse_the_network)
with tempfile.TemporaryDirectory() as os.environ["RYSANN_CACHE"]:
    from ensemble import Ensemble

    if (found := [each.concept_id for each in Ensemble().annotate("asthma")]) != ["HP:0002099"]:
        sys.exit(f"asthma gave {found}")
