"""`shelfsea:causalskill`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...algorithms.errors import InputError
from ...algorithms.translation import tr
from ..algorithm import CAUSAL, Algorithm, Definition
from ..parameters import advanced, number, report_output, seed, table_output, text
from .discovery_input import METHOD_SOURCE, MODULES, search_parameters

if TYPE_CHECKING:
    from ..run import Run

_MOST_VARIABLES = 200


class CausalSkill(Algorithm):
    key = "causalskill"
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
        yield text("VARIABLES", tr("Numbers of variables"), tooltip, "3,5,7,10,20,40")
        tooltip = tr("The length of your record.")
        yield number("STEPS", tr("Time steps"), tooltip, 500, 1, 100_000)
        tooltip = tr("How many random processes are tried for each number of variables.")
        yield number("REPEATS", tr("Repeats"), tooltip, 20, 1, 10_000)
        yield from search_parameters()
        tooltip = tr("How many links lead into each variable. With more, each is weaker.")
        yield advanced(number("CAUSES", tr("Causes per variable"), tooltip, 3, 1, 4))
        yield seed()
        tooltip = tr("A row per number of variables, with shares from 0 to 1.")
        yield table_output("OUTPUT", tr("Precision and recall"), tooltip)
        yield report_output()

    def execute(self, run: "Run") -> None:
        from ...algorithms.causal.discovery import Settings, require_length
        from ...algorithms.causal.skill import skill

        numbers = run.numbers("VARIABLES")
        if not numbers or not set(numbers) <= set(range(2, _MOST_VARIABLES + 1)):
            raise InputError(
                tr(
                    'VARIABLES is "{text}". Give whole numbers from 2 to {most}.',
                    text=run.text("VARIABLES"),
                    most=_MOST_VARIABLES,
                )
            )
        counts, steps = sorted(map(int, numbers)), run.integer("STEPS")
        settings = Settings(run.integer("TAU_MAX"), run.number("ALPHA"), seed=run.integer("SEED"))
        require_length(tr("The record"), steps, counts[-1], settings.max_lag)
        repeats, causes = run.integer("REPEATS"), run.integer("CAUSES")
        table = skill(counts, steps, repeats, causes, settings, run.progress, run.executor)
        run.outputs.table("OUTPUT", table, tr("Skill of causal discovery"))
        if run.outputs.wants("OUTPUT_REPORT"):
            from ...reports.causalskill import skill_report

            run.write_report(skill_report(table))
