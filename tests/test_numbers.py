"""Printed numbers say what is so, and add up."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlp_core.numbers import amount, counted, percent, probability, rounded_for


@pytest.mark.parametrize(
    ("share", "shown"),
    [
        (0.9999, "99.99%"),
        (0.99999, ">99.9%"),
        (1, "100.0%"),
        (0.9864, "98.6%"),
        (0.0002, "0.02%"),
        (1e-7, "<0.1%"),
        (0, "0.0%"),
    ],
)
def test_only_all_is_100_percent_and_only_none_is_0(share, shown):
    assert percent(share) == shown


def test_no_probability_is_100_percent():
    assert [probability(p) for p in (1, 0.996, 0.994, 0)] == [">99%", ">99%", "99%", "0%"]


@given(st.floats(-3, 3), st.floats(-3, 3), st.floats(1e-7, 100))
def test_a_formula_works_out_from_the_printed_values(x, mean, variance):
    def normalise(x, mean, variance):
        return (x - mean) / (variance + 1e-5) ** 0.5

    printed = rounded_for(normalise, x, mean, variance)
    assert normalise(*printed) == pytest.approx(normalise(x, mean, variance), abs=1e-3)


def test_an_amount_stands_in_its_unit():
    cases = (3.14159, "kg"), (184250.4, "$"), (-12.5, "€"), (0.00012345, ""), (999.96, "")
    assert [amount(*case) for case in cases] == [
        "3.142 kg",
        "$184,250",
        "−€12.5",
        "0.0001234",
        "1000",
    ]


def test_a_noun_follows_its_count():
    said = [counted(*each) for each in ((1, "class"), (0, "class"), (1200, "test row"))]
    assert said == ["1 class", "0 classes", "1,200 test rows"]
