"""Processing models that are built in code, so that they translate and follow their algorithms."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any, ClassVar

from qgis.core import (
    QgsApplication,
    QgsProcessing,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelChildDependency,
    QgsProcessingModelChildParameterSource,
    QgsProcessingModelOutput,
    QgsProcessingModelParameter,
    QgsProcessingParameterDefinition,
)
from qgis.PyQt.QtCore import QPointF

from ...algorithms.translation import tr
from ..algorithm import help_text
from ..layer_values import with_stand_ins
from ..parameters import advanced, set_optional, with_defaults

Source = QgsProcessingModelChildParameterSource
_BOX_WIDTH, _ROW_HEIGHT = 260, 70


class Step:
    """`step["OUTPUT"]` is that output, as the input of a later step."""

    def __init__(self, key: str) -> None:
        self.key = key

    def __getitem__(self, output: str) -> Source:
        return Source.fromChildOutput(self.key, output)

    def variable(self, output: str) -> str:
        """That output in an expression. QGIS names it after the step's description."""
        return f"@{self.key}_{output}"

    def fields(self) -> Source:
        """The names of all the fields in its table, which are known only once it has run."""
        first_row = f"attributes(get_feature_by_id({self.variable('OUTPUT')}, 1))"
        return Source.fromExpression(f"array_remove_all(map_akeys({first_row}), 'fid')")


class Model(QgsProcessingModelAlgorithm):
    """Subclasses set the attributes below, and write `build` with `ask` and `step`."""

    key: ClassVar[str]
    title: ClassVar[str]
    manual: ClassVar[tuple[str, ...]]
    """Paragraphs of plain text. The first is the tooltip too."""

    def __init__(self) -> None:
        super().__init__(self.title, tr("Whole studies"), "studies")
        self._inputs: list[str] = []
        self._outputs: dict[tuple[str, str], str] = {}
        self._taken: dict[str, set[tuple[str, str]]] = defaultdict(set)
        self._extras: set[str] = set()
        self._rows: Counter[int] = Counter()
        self.build()
        self.setParameterOrder(self._inputs)
        self._name_outputs()
        self.setOutputGroup(self.title)
        # From the bottom of the canvas up: later steps lie on top, as does a step's first output.
        steps = [step for step, _ in self._outputs]
        layers = sorted(self._outputs, key=lambda place: -steps.index(place[0]))[::-1]
        self.setOutputOrder([":".join(place) for place in layers])
        self.setHelpContent(
            {"SHORT_DESCRIPTION": self.manual[0], "ALG_DESC": help_text(self.manual)}
        )

    def build(self) -> None:
        raise NotImplementedError

    def name(self) -> str:
        return self.key

    def shortHelpString(self) -> str:
        return help_text(self.manual)

    def createInstance(self) -> "Model":
        return type(self)()

    def canExecute(self) -> tuple[bool, str | None]:
        verdicts = (child.algorithm().canExecute() for child in self.childAlgorithms().values())
        return next((verdict for verdict in verdicts if not verdict[0]), (True, ""))

    def checkParameterValues(self, parameters: dict[Any, Any], context: Any) -> Any:
        return super().checkParameterValues(with_stand_ins(self, parameters, context), context)

    def processAlgorithm(self, parameters: dict[Any, Any], context: Any, feedback: Any) -> Any:
        """QGIS gives a model's steps neither its defaults, nor a place for what was skipped."""
        given = with_defaults(self, parameters)
        asked_for = {step for (step, _), name in self._outputs.items() if name in given}
        skipped = self._extras - asked_for
        for step in self._extras:  # Not deactivateChildAlgorithm, which renames the outputs.
            self.childAlgorithm(step).setActive(step in asked_for)
        passed_on = {output for s in self._taken.keys() - skipped for output in self._taken[s]}
        needed = {
            name: QgsProcessing.TEMPORARY_OUTPUT
            for (step, output), name in self._outputs.items()
            if step not in skipped and (output == "OUTPUT" or (step, output) in passed_on)
        }
        return super().processAlgorithm(needed | given, context, feedback)

    def ask(self, algorithm: str, *names: str) -> dict[str, Source]:
        """Make these parameters of an algorithm inputs of the model."""
        return {name: self.ask_for(parameter_of(algorithm, name)) for name in names}

    def ask_rarely(self, algorithm: str, *names: str) -> dict[str, Source]:
        """As `ask`, but under Advanced."""
        return {name: self.ask_for(advanced(parameter_of(algorithm, name))) for name in names}

    def ask_for(self, parameter: QgsProcessingParameterDefinition) -> Source:
        box = QgsProcessingModelParameter(parameter.name())
        box.setPosition(self._place(0, rows=1))
        self.addModelParameter(parameter, box)
        self._inputs.append(parameter.name())
        return Source.fromModelParameter(parameter.name())

    def step(
        self,
        algorithm: str,
        inputs: Mapping[str, Any],
        outputs: Mapping[str, str] | None = None,
        key: str = "",
        after: Step | None = None,
    ) -> Step:
        """An input is a `Source`, a list of them, or a value. `outputs` gives the model's names.

        With `after`, it waits for that step; if that is a `condition`, it runs only if it holds.
        """
        child = QgsProcessingModelChildAlgorithm(_identifier(algorithm))
        child.setChildId(key or algorithm)
        child.setDescription(child.childId())
        earlier = [after.key] if after else []
        for name, value in inputs.items():
            sources = [_as_source(v) for v in (value if isinstance(value, list) else [value])]
            child.addParameterSources(name, sources)
            taken = {(s.outputChildId(), s.outputName()) for s in sources if s.outputChildId()}
            self._taken[child.childId()] |= taken
            earlier += [step for step, _ in taken]
        if after:
            is_condition = self.childAlgorithm(after.key).algorithmId() == "native:condition"
            branch = after.key if is_condition else ""
            child.setDependencies([QgsProcessingModelChildDependency(after.key, branch)])
        column = 1 + 2 * max((self._column_of(name) + 1 for name in earlier), default=0)
        child.setPosition(self._place(column, rows=max(2, len(outputs or ()))))
        child.setModelOutputs(self._offered(child, outputs or {}))
        self.addChildAlgorithm(child)
        return Step(child.childId())

    def step_on_request(self, algorithm: str, inputs: Mapping[str, Any], output: str) -> None:
        """A last step. It runs only if its OUTPUT is asked for, which the model calls `output`."""
        self._extras.add(self.step(algorithm, inputs, {"OUTPUT": output}).key)

    def condition(self, key: str, expression: str, after: Step) -> Step:
        step = self.step("native:condition", {}, key=key, after=after)
        branches = {"conditions": [{"name": key, "expression": expression}]}
        self.childAlgorithm(key).setConfiguration(branches)
        return step

    def _offered(
        self, child: QgsProcessingModelChildAlgorithm, outputs: Mapping[str, str]
    ) -> dict[Any, QgsProcessingModelOutput]:
        boxes = {}
        for row, (own, name) in enumerate(outputs.items()):
            label = child.algorithm().parameterDefinition(own).description()
            box = boxes[label] = QgsProcessingModelOutput(label, label)
            box.setChildId(child.childId())
            box.setChildOutputName(own)
            box.setPosition(child.position() + QPointF(_BOX_WIDTH, row * _ROW_HEIGHT))
            self._outputs[child.childId(), own] = name
        return boxes

    def _name_outputs(self) -> None:
        """QGIS would name them after their labels, so that a script would work in one language."""
        self.updateDestinationParameters()
        made: dict[tuple[str, str], Any] = {
            (p.metadata()["_modelChildId"], self._own_name(p)): p.clone()
            for p in self.destinationParameterDefinitions()
        }
        for parameter in made.values():
            self.removeParameter(parameter.name())
        for place, name in self._outputs.items():
            made[place].setName(name)
            set_optional(made[place], name != "OUTPUT")
            if place[0] in self._extras:
                made[place].setCreateByDefault(False)
            self.addParameter(made[place])

    def _own_name(self, parameter: QgsProcessingParameterDefinition) -> str:
        child = self.childAlgorithm(parameter.metadata()["_modelChildId"])
        return child.modelOutput(parameter.metadata()["_modelChildOutputName"]).childOutputName()

    def _place(self, column: int, rows: int) -> QPointF:
        """Where the modeler draws the next box of a column."""
        row = self._rows[column]
        self._rows[column] += rows
        return QPointF((column + 0.5) * _BOX_WIDTH, (row + 1) * _ROW_HEIGHT)

    def _column_of(self, key: str) -> int:
        """Among the steps, which have their outputs beside them."""
        return int(self.childAlgorithm(key).position().x() / _BOX_WIDTH) // 2


def parameter_of(algorithm: str, name: str) -> QgsProcessingParameterDefinition:
    """A copy, which a model may change and own."""
    found: Any = QgsApplication.processingRegistry().algorithmById(_identifier(algorithm))
    return found.parameterDefinition(name).clone()


def renamed(
    algorithm: str, name: str, new_name: str, label: str
) -> QgsProcessingParameterDefinition:
    """For a parameter whose own name would be unclear, or taken, in a model."""
    parameter = parameter_of(algorithm, name)
    parameter.setName(new_name)
    parameter.setDescription(label)
    return parameter


def _identifier(algorithm: str) -> str:
    return algorithm if ":" in algorithm else f"shelfsea:{algorithm}"


def _as_source(value: Any) -> Source:
    return value if isinstance(value, Source) else Source.fromStaticValue(value)
