import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rysann.text.measures import measure_spans
from rysann.text.quantities import quantities
from rysann.text.units import read_unit, ucum

UNITS = {
    "mg/dl": ("mg/dL", "mass/volume"),
    "mEq/liter": ("meq/L", "substance/volume"),
    "µmol / L": ("umol/L", "substance/volume"),
    "x 10E9/L": ("10*9/L", "count/volume"),
    "×10⁹/L": ("10*9/L", "count/volume"),
    "x109/L": ("10*9/L", "count/volume"),
    "K/uL": ("10*3/uL", "count/volume"),
    "cells per cubic millimeter": ("/mm3", "count/volume"),
    "#/hpf": ("/[HPF]", "count/field"),
    "mIU/mL": ("m[IU]/mL", "activity/volume"),
    "ml/min/1.73 m²": ("mL/min/{1.73_m2}", "volume/time/area"),
    "kg·m-2": ("kg/m2", "mass/area"),
    "mg/24 hours": ("mg/(24.h)", "mass/time"),
    "mm Hg": ("mm[Hg]", "pressure"),
    "(°C)": ("Cel", "temperature"),
    "lbs": ("[lb_av]", "mass"),
    "Years": ("a", "time"),
    "%": ("%", "fraction"),
    "times the upper limit of normal": ("{ULN}", "multiple"),
}


@pytest.mark.parametrize("written", UNITS)
def test_a_unit_gets_its_code_and_kind(written):
    unit = read_unit(written)
    assert (unit.code, unit.kind) == UNITS[written]
    assert ucum(unit.code) == unit.code


@pytest.mark.parametrize("written", ["", "Pos/Neg", "N/A", "cells", "mg of iron", "yes/no"])
def test_what_is_no_unit_gets_no_code(written):
    assert ucum(written) == ""


@pytest.mark.parametrize(
    "text, expected",
    [
        ("ALT ≤ 2.5 x ULN", ["2.5", "x ULN"]),
        ("Chloride (mmol/L)", ["mmol/L"]),
        ("Temperature °C", ["°C"]),
        ("Weight in kg", ["kg"]),
        ("WBC 10^9/L", ["10^9/L"]),
        ("Multiple sclerosis (MS), type 2 diabetes, U/S of the knee (L)", []),
    ],
)
def test_the_spans_of_numbers_and_units(text, expected):
    assert [text[span.start : span.end] for span in measure_spans(text)] == expected


PIECES = "1|0|10|2.5|,|.|-|^|/| | | |<|≥|x|mg|m|2|years|of age|within |last |and|or|II|(|)|İ|\n|ULN|°"


@settings(max_examples=500, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=14).map("".join))
def test_quantities_lie_in_order_within_any_text(text):
    edges = [edge for each in quantities(text) for edge in (each.start, each.end)]
    assert edges == sorted(edges)
    assert all(0 <= span.start < span.end <= len(text) for span in measure_spans(text))
