"""A connection to MongoDB that fails within seconds, in words that never hold a password."""

import re
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from pymongo import MongoClient, timeout
from pymongo.database import Database
from pymongo.errors import ConnectionFailure, ExecutionTimeout, OperationFailure, PyMongoError
from pymongo.uri_parser import parse_uri

from rysann.errors import InputError

T = TypeVar("T")

# Stricter than the driver, which takes part of a password for the host if a "/" in it is not escaped.
# An "@" may stand in an option's value, as in appName=ada@lab.
_URI = re.compile(r"(mongodb(?:\+srv)?://)(?:[^@/?]*@)?([^@/?]+/[^@/?]+)(?:\?(?:[\w.]+=[^&;]*[&;]?)*+)?")
# For one request, with its connection and its retries.
_READ_TIMEOUT_MS, _WRITE_TIMEOUT_MS = 4000, 20_000
_CLOSE_SECONDS = 0.2
_UNAUTHORIZED, _AUTHENTICATION_FAILED = 13, 18


class Server:
    """`address` is the URI without credentials and options. `patient` allows for slow writes."""

    def __init__(self, uri: str, *, patient: bool = False):
        parts, database = _URI.fullmatch(uri), None
        if parts is not None:
            with suppress(PyMongoError, ValueError, TypeError, OSError):
                options: dict[str, Any] = {"timeoutMS": _WRITE_TIMEOUT_MS if patient else _READ_TIMEOUT_MS}
                if "timeoutms" in map(str.lower, parse_uri(uri)["options"]):
                    options = {}
                database = MongoClient[dict[str, Any]](uri, connect=False, **options).get_default_database()
        if parts is None or database is None:
            raise InputError(
                "cannot use this MongoDB URI: write it as mongodb://[USER:PASSWORD@]HOST[:PORT]/DATABASE, "
                "percent-encode any of : / ? @ % in the password, and check the host and the options"
            )
        self.uri, self.address, self._database = uri, parts[1] + parts[2], database
        weakref.finalize(self, _close, database.client).atexit = False

    def ask(self, request: Callable[[Database], T]) -> T:
        try:
            return request(self._database)
        except (ConnectionFailure, ExecutionTimeout):
            problem = "the MongoDB server does not answer; check that it runs, or raise timeoutMS in the URI"
        except OperationFailure as error:
            if error.code == _AUTHENTICATION_FAILED:
                problem = "MongoDB refused the user name or password; check them, and authSource"
            elif error.code == _UNAUTHORIZED:
                problem = "MongoDB does not allow this without a user who has the right to it"
            else:
                problem = f"MongoDB refused the request ({(error.details or {}).get('codeName', error.code)})"
        except PyMongoError as error:
            problem = f"the request to MongoDB failed ({type(error).__name__})"
        # Raised out here, so that the driver's error is not chained to it.
        raise InputError(problem, self.address)


def _close(client: MongoClient) -> None:
    """The driver takes leave of the server, and would wait half a minute for one that is gone."""
    with timeout(_CLOSE_SECONDS):
        client.close()
