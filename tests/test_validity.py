"""The small sizes of the trials of `make validity`, and their runner."""

import math

import pytest

from shelfsea.validity.runner import all_trials, print_table
from shelfsea.validity.trial import Finding, NoData, Setup

TRIALS = all_trials()


@pytest.mark.parametrize("name", TRIALS)
def test_the_small_trial_meets_its_targets(name):
    try:
        findings = list(TRIALS[name](Setup(False, 0)))
    except NoData as reason:
        pytest.skip(str(reason))
    assert findings
    assert [finding.row() for finding in findings if not finding.is_met] == []


@pytest.mark.parametrize(("value", "is_met"), [(0.02, True), (0.04, False), (math.nan, False)])
def test_a_missed_target_fails_the_run(capsys, value, is_met):
    trials = {
        "false": lambda setup: [Finding("False cells", value, most=0.03, style=".0%")],
        "real": lambda setup: [setup.data("no such file")],
    }
    assert print_table(trials, True, 0) == is_met
    found, skipped = capsys.readouterr().out.splitlines()[2:]
    assert found.endswith("| ≤ 3% | yes |" if is_met else "| ≤ 3% | **no** |")
    assert skipped.endswith("| skipped |")
