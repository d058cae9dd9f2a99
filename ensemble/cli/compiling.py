"""A word on the wait of a first run, while numba compiles."""

from functools import cache

from numba.core import event

from ensemble.cli.messages import log


class _FirstCompilation(event.Listener):
    told = False

    def on_start(self, event: event.Event) -> None:
        if not self.told:
            self.told = True
            log.info("Compiling routines for this machine; each is compiled only once")

    def on_end(self, event: event.Event) -> None:
        pass


@cache
def announce_compiling() -> None:
    event.register("numba:compile", _FirstCompilation())
