"""A connection to MongoDB that fails within seconds, in words that never hold a password."""

import re
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from pymongo import MongoClient
from pymongo.database import Database
from pymongo.errors import ConnectionFailure, OperationFailure, PyMongoError
from pymongo.uri_parser import parse_uri

from rysann.errors import InputError

T = TypeVar("T")

# Stricter than the driver, which takes part of a password for the host if a "/" in it is not escaped.
_URI = re.compile(r"(mongodb(?:\+srv)?://)(?:[^@/?]*@)?([^@/?]+/[^@/?]+)(?:\?[^@]*)?")
_UNAUTHORIZED, _AUTHENTICATION_FAILED = 13, 18


class Server:
    """`address` is the URI without credentials and options. `patient` allows for slow writes."""

    def __init__(self, uri: str, *, patient: bool = False):
        defaults: dict[str, Any] = {
            "serverSelectionTimeoutMS": 3000,
            "connectTimeoutMS": 3000,
            "socketTimeoutMS": 30_000 if patient else 4000,
        }
        parts, database = _URI.fullmatch(uri), None
        if parts is not None:
            with suppress(PyMongoError, ValueError, TypeError, OSError):
                given = {name.lower() for name in parse_uri(uri)["options"]}
                options = {name: value for name, value in defaults.items() if name.lower() not in given}
                database = MongoClient[dict[str, Any]](uri, connect=False, **options).get_default_database()
        if parts is None or database is None:
            raise InputError(
                "cannot use this MongoDB URI: write it as mongodb://[USER:PASSWORD@]HOST[:PORT]/DATABASE, "
                "percent-encode any of : / ? @ % in the password, and check the host and the options"
            )
        self.uri, self.address, self._database = uri, parts[1] + parts[2], database
        weakref.finalize(self, database.client.close).atexit = False

    def ask(self, request: Callable[[Database], T]) -> T:
        try:
            return request(self._database)
        except ConnectionFailure:
            problem = "the MongoDB server does not answer; check that it runs and can be reached"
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
