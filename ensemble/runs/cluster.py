"""`ordered_map` on an existing Dask cluster."""

import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from typing import Any

import cloudpickle
from distributed import Client, KilledWorker, WorkerPlugin, get_worker

from ensemble.runs.tasks import TASKS_PER_WORKER, Shipped, in_order
from rysann.errors import InputError

TIMEOUT_SECONDS = 10


class _Carrier(WorkerPlugin):
    """The scheduler hands a plugin to every worker, even one that joins later or replaces a lost one."""

    def __init__(self, function: Shipped):
        self.function = function


def cluster_map(function: Callable[[Any], Any], items: Iterable[Any], address: str) -> Iterator[Any]:
    try:
        client = Client(address, timeout=TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}; expected tcp://HOST:PORT") from error
    name = f"rysann-{uuid.uuid4().hex}"

    def submit(item: Any) -> Any:
        if client.status != "running":
            raise CancelledError
        # As bytes, or Dask would search the item for tasks and keys.
        return client.submit(_run, name, cloudpickle.dumps(item), pure=False)

    with client:
        try:
            client.wait_for_workers(1, timeout=TIMEOUT_SECONDS)
        except TimeoutError as error:
            raise InputError(f"the Dask scheduler at {address} has no workers") from error
        client.register_plugin(_Carrier(Shipped(function)), name=name)
        ahead = TASKS_PER_WORKER * max(2, sum(client.nthreads().values()))
        try:
            yield from in_order(submit, items, ahead)
        except CancelledError as error:
            raise InputError(f"lost the Dask scheduler at {address}") from error
        except KilledWorker as error:
            raise InputError("one task killed several Dask workers, perhaps for lack of memory") from error
        finally:
            if client.status == "running":
                client.unregister_worker_plugin(name)


def _run(name: str, item: bytes) -> Any:
    carrier = get_worker().plugins[name]
    assert isinstance(carrier, _Carrier)
    return carrier.function(cloudpickle.loads(item))
