"""The public names and the commands' options change only on purpose.

To accept a change, run `python -m tests.test_public_api`.
"""

import inspect
import re
from importlib import import_module
from pathlib import Path

import typer

from ensemble.cli.commands import app

PINNED = Path(__file__).with_name("public_api.txt")
MODULES = ["rysann", "rysann.formats", "ensemble", "ensemble.tools", "ensemble.evaluation", "ensemble.web"]


def arguments(function):
    """Names and plain defaults. Types and other objects print differently from one Python to the next."""

    def bare(given):
        plain = given.default is given.empty or isinstance(given.default, str | int | float | tuple | None)
        return given.replace(annotation=given.empty, default=given.default if plain else ...)

    given = inspect.signature(function).parameters.values()
    return inspect.Signature([bare(each) for each in given if each.name != "self" and each.name[0] != "_"])


def python_names():
    for module in map(import_module, MODULES):
        for name in sorted(module.__all__):
            value, path = getattr(module, name), f"{module.__name__}.{name}"
            yield f"{path}{arguments(value)}" if callable(value) and name != "Member" else path
            for key, member in sorted(vars(value).items()) if inspect.isclass(value) else ():
                if key[0] != "_" and (inspect.isfunction(member) or isinstance(member, classmethod)):
                    yield f"{path}.{key}{arguments(getattr(value, key))}"
                elif key[0] != "_" and isinstance(member, property):
                    yield f"{path}.{key}"


def commands(group=None, path="rysann"):
    for name, command in (group or typer.main.get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{path} {name}")
        else:
            yield f"{path} {name}", command


def options():
    for path, command in commands():
        for given in command.params:
            default = "" if given.default is None or given.default is False else f" = {given.default}"
            yield f"{path} {' '.join(given.opts + given.secondary_opts)}{default}"


def listing():
    return [*python_names(), *sorted(options())]


def test_the_public_api_is_as_pinned():
    assert listing() == PINNED.read_text("utf-8").splitlines()


def test_every_option_is_in_the_reference():
    reference = (PINNED.parents[1] / "docs" / "commands.md").read_text("utf-8")
    flags = re.compile(r"(?<![\w-])--?[a-z][\w-]*")
    assert set(flags.findall("\n".join(options()))) | {"--help", "--version"} == set(flags.findall(reference))


if __name__ == "__main__":
    PINNED.write_text("\n".join(listing()) + "\n", "utf-8")
