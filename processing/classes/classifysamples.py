"""`shelfsea:classifysamples`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

from qgis.core import (
    Qgis,
    QgsFields,
    QgsProcessingFeatureSource,
    QgsProcessingOutputNumber,
    QgsWkbTypes,
)

from ...algorithms.translation import tr
from ..algorithm import SEABED, Algorithm, Definition
from ..parameters import SourceType, features, grain_fields, report_output, table_output
from .scheme_input import SCHEMES_HELP, read_scheme, scheme_parameters

if TYPE_CHECKING:
    from ..run import Run


class ClassifySamples(Algorithm):
    key = "classifysamples"
    title = tr("Classify sediment samples")
    section = SEABED
    keywords = tr("folk, eunis, emodnet, grain size, grab, ternary, mud, sand, gravel, substrate")
    needs = ("shapely", "pyproj", "rasterio")
    manual = (
        tr("Gives each grain-size sample its EUNIS, Folk or EMODnet class."),
        tr(
            "Choose one or more fields each for mud, sand and gravel, such as silt and clay for "
            "mud. They may hold percent or fractions. Every row comes back with its fields. A row "
            "that is empty, holds a code such as -99, or sums to outside 95-105% has no class, and "
            "the field left_out says why."
        ),
        SCHEMES_HELP,
    )

    def declare(self) -> Iterator[Definition]:
        tooltip = tr("Points, or a table without geometry.")
        yield features("INPUT", tr("Samples"), tooltip, SourceType.Vector)
        yield from grain_fields()
        yield from scheme_parameters()
        tooltip = tr("The input, with class_code, class_symbol, class_name and closed percentages.")
        yield table_output(
            "OUTPUT", tr("Classified samples"), tooltip, SourceType.VectorAnyGeometry
        )
        yield report_output()
        yield QgsProcessingOutputNumber("CLASSIFIED", tr("Rows with a class"))
        yield QgsProcessingOutputNumber("LEFT_OUT", tr("Rows without a class"))

    def execute(self, run: "Run") -> None:
        from ...algorithms.sediment.classifying import classify_samples, with_classes
        from ...algorithms.sediment.samples import read_compositions, warn_of_left_out
        from ...ui.styles.vectors import Categories
        from ..features import field_index

        layer, (scheme, trace_percent) = run.tables("INPUT")[0], read_scheme(run)
        chosen = [run.fields(name) for name in ("MUD", "SAND", "GRAVEL")]
        indices = [[field_index(layer, name) for name in names] for names in chosen]
        geometry = QgsWkbTypes.linearType(cast(QgsProcessingFeatureSource, layer.source).wkbType())
        has_geometry = geometry != Qgis.WkbType.NoGeometry
        table = run.read(layer, crs="" if has_geometry else None)
        mud, sand, gravel = (list(table.columns[part]) for part in indices)
        samples = read_compositions(table, mud, sand, gravel, layer.name, run.progress)
        warn_of_left_out(samples.reasons, run.progress)
        classes = classify_samples(samples, scheme, trace_percent)
        run.progress.update(0.5)

        originals = QgsFields()
        for field in layer.fields.toList():
            if field.name() not in classes:
                originals.append(field)
        entries = [*scheme.legend(), (None, tr("No class"), "#c8c8c8")]
        run.outputs.table(
            "OUTPUT",
            with_classes(table, classes, run.progress),
            tr("Samples: {scheme}", scheme=scheme.title),
            Categories("class_code", entries) if has_geometry else None,
            geometry,
            layer.crs.toWkt(),
            originals,
        )
        used = int(samples.is_usable.sum())
        run.outputs.values.update(CLASSIFIED=used, LEFT_OUT=len(table) - used)
        if run.outputs.wants("OUTPUT_REPORT"):
            from ...reports.classes import samples_report

            run.write_report(samples_report(samples, classes["class_code"], scheme, trace_percent))
