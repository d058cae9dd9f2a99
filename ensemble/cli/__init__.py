"""The `rysann` command. Commands import what they need when they run, so that help and mistakes are quick."""

import gc
import io
import os
import signal
import sys
from collections.abc import Sequence

__all__ = ["main"]

MISTAKE, SKIPPED = 2, 3


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    if arguments is None:
        # Importing and compiling make many objects that stay, and collecting often would cost a tenth.
        gc.set_threshold(100_000)
    import typer

    from ensemble.cli.commands import app
    from ensemble.cli.messages import reporting, say

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if arguments is None:
        # As an exception, so that unfinished files are removed and workers stopped.
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    given = list(sys.argv[1:] if arguments is None else arguments)
    if given in ([], ["vocab"]):
        given.append("--help")
    try:
        with reporting() as skipped:
            status = app(given, prog_name="rysann", standalone_mode=False)
            sys.stdout.flush()
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        command = context.command_path if context else "rysann"
        say(f"error: {error.format_message().rstrip('.')}; see `{command} --help`")
        return MISTAKE
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (ValueError, OSError) as error:
        from rysann.errors import InputError

        if not isinstance(error, InputError | OSError):
            raise
        say(f"error: {error}")
        return MISTAKE
    if skipped and not status:
        say(f"warning: the result leaves out what was skipped ({len(skipped):,} in all)")
        return SKIPPED
    return status or 0
