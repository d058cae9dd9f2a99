"""RysannMD's tunable numbers, and the file that holds them."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from importlib.resources import files
from typing import Any

from rysann.errors import InputError, check_version
from rysann.files import PathLike, read_text, replacing

PARAMETERS_FORMAT = 1
PRESETS = ("default", "paper")
# What the default preset's support is made from; docs/method.md defines each.
EVIDENCE = (
    *("synonym", "loose", "rearranged", "inflected", "same_case", "miscased", "acronym", "initials", "short"),
    *("trivial", "functional", "common", "generic"),
    *("names", "relations", "context", "echo", "outranked", "redefined", "reworded"),
)


@dataclass(frozen=True)
class Parameters:
    """The defaults are those of Table 7 of the RysannMD paper; `Parameters.of("default")` gives ours."""

    preset: str = "paper"
    min_support: float = 6.0
    min_norm: float = 0.03879
    max_uncertainty: float = 0.7585
    min_strength: float = 0.02907
    vp: float = 15.92
    v0: float = 0.7516
    vt: tuple[float, ...] = (0.5919, 0.7492, 1.0431, 1.2295)
    weights: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.preset not in PRESETS:
            raise InputError(f"unknown preset {self.preset!r}; choose default or paper")
        if unknown := set(self.weights) - set(EVIDENCE):
            raise InputError(f"unknown weights: {', '.join(sorted(unknown))}")
        thresholds = (self.min_support, self.min_norm, self.max_uncertainty, self.min_strength)
        scales = (self.vp, self.v0, *self.vt)
        if not all(
            isinstance(x, int | float) and math.isfinite(x)
            for x in (*thresholds, *scales, *self.weights.values())
        ):
            raise InputError("every parameter must be a finite number")
        # Weights are exponents, and larger ones would overflow.
        if any(abs(weight) > 20 for weight in self.weights.values()):
            raise InputError("every weight must be between -20 and 20")
        if len(self.vt) != 4 or min(scales) <= 0 or self.vp < 1:
            raise InputError("v0 and the four values of vt must be above 0, and vp at least 1")

    @classmethod
    def of(cls, preset: str) -> "Parameters":
        if preset == "default":
            return cls.load(str(files("rysann_models") / "parameters.json"))
        return cls(preset)

    @classmethod
    def load(cls, path: PathLike) -> "Parameters":
        try:
            stored = json.loads(read_text(path))
        except json.JSONDecodeError as error:
            raise InputError(f"not a parameter file: {error.msg}", path, error.lineno) from error
        return parameters_from(stored, path)

    def save(self, path: PathLike) -> None:
        with replacing(path) as scratch:
            scratch.write_text(json.dumps(stored_form(self), indent=2) + "\n")


def stored_form(parameters: Parameters) -> dict[str, Any]:
    return {"format": PARAMETERS_FORMAT, **asdict(parameters)}


def parameters_from(stored: Any, path: PathLike) -> Parameters:
    check_version(
        stored.get("format") if isinstance(stored, dict) else None, PARAMETERS_FORMAT, "parameter file", path
    )
    try:
        values = {name: value for name, value in stored.items() if name != "format"}
        return Parameters(**{**values, "vt": tuple(values.get("vt", Parameters.vt))})
    except (InputError, TypeError, AttributeError) as error:
        raise InputError(f"bad parameters: {error}", path) from error
