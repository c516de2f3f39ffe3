import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from actlib.cli.arguments import make_parser
from actlib.cli.output import explain
from actlib.errors import InputError, Option, naming
from actlib.parameters import number, one_of, optional, several, whole


@settings(derandomize=True)
@given(st.floats() | st.sampled_from([0, 1]))
def test_a_number_is_in_its_interval(x):
    assert number(0, 1, "[)").accepts(x) == (0 <= x < 1)
    assert number(0, ends="(]").accepts(x) == (x > 0 and math.isfinite(x))


@pytest.mark.parametrize("value", ["3", 2.5, None, [3], np.array([3, 4]), {}, 1j])
def test_no_other_type_passes_or_crashes(value):
    assert not any(rule.accepts(value) for rule in (whole(), one_of(3), several(whole(), 3)))
    assert optional(whole()).accepts(value) == (value is None)


def test_an_option_keeps_its_name_through_naming():
    with pytest.raises(InputError) as raised, naming("up=x.csv"):
        raise InputError("Give ", Option("joint_order", "msr"), ".")
    assert str(raised.value) == "up=x.csv: Give joint_order='msr'."
    assert (
        explain(raised.value, make_parser().parse_args(["evaluate"]))
        == "up=x.csv: Give --joint-order=msr."
    )
