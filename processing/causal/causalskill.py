"""`shelfsea:causalskill`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ... import api
from ...algorithms.translation import tr
from ..algorithm import CAUSAL, Algorithm, Definition
from ..parameters import (
    SourceType,
    advanced,
    features,
    fields,
    number,
    report_output,
    seed,
    table_output,
    text,
)
from . import shared

if TYPE_CHECKING:
    from ..run import Run


class CausalSkill(Algorithm):
    key = "causalskill"
    function = staticmethod(api.causal_skill)
    title = tr("Skill of causal discovery")
    section = CAUSAL
    keywords = tr("causal, pcmci, precision, recall, power, sample size, simulation")
    needs = shared.MODULES
    manual = (
        tr("Shows how far causal discovery can be trusted with so many variables and time steps."),
        tr(
            "It makes random linear processes whose links are known, with coefficients of 0.2 or "
            "more, and runs the discovery on them. Precision is the share of the links found that "
            "are real. Recall is the share of the real links that are found. Real series, with "
            "weaker links and hidden drivers, will usually do worse."
        ),
        tr(
            "Give your own series table to learn instead how strong a link must be to be found in "
            "it. Links of many sizes are planted in noise with the length, the persistence and "
            "the gaps of your series."
        ),
        shared.METHOD_SOURCE,
    )

    def declare(self) -> Iterator[Definition]:
        tooltip = tr("One number, or several separated by commas.")
        yield text("VARIABLES", tr("Numbers of variables"), tooltip)
        tooltip = tr("The length of your record.")
        yield number("STEPS", tr("Time steps"), tooltip)
        tooltip = tr("How many random processes are tried for each number of variables.")
        yield number("REPEATS", tr("Repeats"), tooltip)
        yield from shared.search_parameters()
        tooltip = tr("Its variables and steps then take the place of the numbers above.")
        yield features("INPUT", tr("Your series table"), tooltip, SourceType.Vector)
        tooltip = tr("Empty means every field but the time, the group and the member.")
        yield fields("FIELDS", tr("Variables"), tooltip)
        yield shared.time_parameter("INPUT")
        yield from map(advanced, shared.group_parameters())
        yield advanced(shared.anomaly_parameter())
        tooltip = tr("How many links lead into each variable. With more, each is weaker.")
        yield advanced(number("CAUSES", tr("Causes per variable"), tooltip))
        yield seed()
        tooltip = tr(
            "Precision and recall for each number of variables. For your own table, the least "
            "effect that is found, for each pair."
        )
        yield table_output("OUTPUT", tr("Skill"), tooltip)
        yield report_output()

    def execute(self, run: "Run") -> None:
        found = run.call(api.causal_skill)
        run.outputs.table("OUTPUT", found.table, tr("Skill of causal discovery"))
