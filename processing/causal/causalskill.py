"""`shelfsea:causalskill`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ... import api
from ...algorithms.translation import tr
from ..algorithm import CAUSAL, Algorithm, Definition
from ..parameters import advanced, number, report_output, seed, table_output, text
from .shared import METHOD_SOURCE, MODULES, search_parameters

if TYPE_CHECKING:
    from ..run import Run


class CausalSkill(Algorithm):
    key = "causalskill"
    function = staticmethod(api.causal_skill)
    title = tr("Skill of causal discovery")
    section = CAUSAL
    keywords = tr("causal, pcmci, precision, recall, power, sample size, simulation")
    needs = MODULES
    manual = (
        tr("Shows how far causal discovery can be trusted with so many variables and time steps."),
        tr(
            "It makes random linear processes whose links are known, with coefficients of 0.2 or "
            "more, and runs the discovery on them. Precision is the share of the links found that "
            "are real. Recall is the share of the real links that are found. Real series, with "
            "weaker links and hidden drivers, will usually do worse."
        ),
        METHOD_SOURCE,
    )

    def declare(self) -> Iterator[Definition]:
        tooltip = tr("One number, or several separated by commas.")
        yield text("VARIABLES", tr("Numbers of variables"), tooltip)
        tooltip = tr("The length of your record.")
        yield number("STEPS", tr("Time steps"), tooltip)
        tooltip = tr("How many random processes are tried for each number of variables.")
        yield number("REPEATS", tr("Repeats"), tooltip)
        yield from search_parameters()
        tooltip = tr("How many links lead into each variable. With more, each is weaker.")
        yield advanced(number("CAUSES", tr("Causes per variable"), tooltip))
        yield seed()
        tooltip = tr("A row per number of variables, with shares from 0 to 1.")
        yield table_output("OUTPUT", tr("Precision and recall"), tooltip)
        yield report_output()

    def execute(self, run: "Run") -> None:
        found = run.call(api.causal_skill)
        run.outputs.table("OUTPUT", found.table, tr("Skill of causal discovery"))
