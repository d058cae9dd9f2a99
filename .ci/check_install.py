"""Fail unless the installed rysann holds every file of the source's packages, and claims no other name."""

import subprocess
import sys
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
