"""Numbers, truth values and one-line texts, as files spell them."""

import math
import re

TRUTH = {"1": True, "1.0": True, "1.00": True, "true": True, "yes": True, "y": True}
TRUTH |= {"0": False, "0.0": False, "0.00": False, "false": False, "no": False, "n": False}
BREAKS = re.compile("[\t\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")


def number(value: str | float, what: str = "score") -> float:
    """Excel and Java tools write a decimal comma in some locales."""
    try:
        found = float(value.replace(",", ".") if isinstance(value, str) else value)
    except (TypeError, ValueError):
        found = math.nan
    if not math.isfinite(found):
        raise ValueError(f"the {what} is {value!r}, not a number")
    return found


def one_line(text: str) -> str:
    """A space for each tab and line break, so that offsets stay."""
    return BREAKS.sub(" ", text)
