"""`shelfsea:sedimentclassify`"""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING

from ...algorithms.translation import tr
from ..algorithm import SEABED, Algorithm, Definition
from ..parameters import band, raster, raster_output, report_output, table_output
from .scheme_input import SCHEMES_HELP, read_scheme, scheme_parameters

if TYPE_CHECKING:
    from ...algorithms.grids.blocks import Band
    from ..run import Run


class SedimentClassify(Algorithm):
    key = "sedimentclassify"
    title = tr("Classify a sediment raster")
    section = SEABED
    keywords = tr("folk, eunis, emodnet, substrate, habitat, mud, sand, gravel, classes, map")
    needs = ("rasterio", "pyproj", "shapely")
    manual = (
        tr("Turns a raster of mud, sand and gravel into a map of EUNIS, Folk or EMODnet classes."),
        tr(
            "The three bands may hold percent or fractions. They are found by their names, or "
            "without names taken in the order mud, sand, gravel. The result carries its class "
            "names and colours, and the table gives the area of each class."
        ),
        SCHEMES_HELP,
    )

    def declare(self) -> Iterator[Definition]:
        tooltip = tr("With a band each for mud, sand and gravel, such as a predicted map.")
        yield raster("INPUT", tr("Sediment fractions"), tooltip)
        yield from scheme_parameters()
        tooltip = tr("On any grid. Cells above 0 become the class of rock and boulders.")
        yield raster("ROCK", tr("Rock mask"), tooltip, optional=True)
        tooltip = tr("If not set, it is found by its name or its place among three bands.")
        yield band("MUD_BAND", tr("Band of mud"), tooltip)
        yield band("SAND_BAND", tr("Band of sand"), tooltip)
        yield band("GRAVEL_BAND", tr("Band of gravel"), tooltip)
        yield raster_output("OUTPUT", tr("Sediment classes"), tr("Codes from 1; 0 is nodata."))
        tooltip = tr("The cells, the area in km² and the share of the area of each class.")
        yield table_output("OUTPUT_TABLE", tr("Areas of the classes"), tooltip, by_default=False)
        yield report_output()

    def execute(self, run: "Run") -> None:
        import numpy as np

        from ...algorithms.grids.spacing import ground_spacing
        from ...algorithms.io.rasters import raster_writer
        from ...algorithms.sediment.classifying import classify_raster
        from ...ui.styles.rasters import Classes

        scheme, trace_percent = read_scheme(run)
        with ExitStack() as stack:
            parts, rock = _open_inputs(run, stack)
            frame, legend = parts[0].frame, scheme.legend(with_rock=rock is not None)
            spacing = ground_spacing(frame, parts[0].name, run.progress)
            title = tr("Sediment classes: {scheme}", scheme=scheme.title)
            path = run.outputs.raster("OUTPUT", title, Classes(legend))
            with raster_writer(path, frame, [scheme.key], np.uint8, classes=legend) as write:
                result = classify_raster(
                    parts, rock, spacing, scheme, trace_percent, write, run.progress, run.executor
                )
        run.outputs.table("OUTPUT_TABLE", result.table, tr("Areas of the sediment classes"))
        if run.outputs.wants("OUTPUT_REPORT"):
            from ...reports.classes import class_map_report

            run.write_report(class_map_report(result, legend, scheme, trace_percent))


def _open_inputs(run: "Run", stack: ExitStack) -> "tuple[list[Band], Band | None]":
    from ...algorithms.io.blocks import numbered_band, open_bands, open_classes
    from ...algorithms.sediment.classifying import find_parts

    layer = run.rasters("INPUT")[0]
    bands = stack.enter_context(open_bands(layer.source, layer.name, layer.crs))
    chosen = [run.integer(name) for name in ("MUD_BAND", "SAND_BAND", "GRAVEL_BAND")]
    numbers = find_parts([text for text, _ in bands], chosen, layer.name, run.progress)
    parts = [numbered_band(bands, number, layer.name) for number in numbers]
    if not run.rasters("ROCK"):
        return parts, None
    mask = run.rasters("ROCK")[0]
    return parts, stack.enter_context(
        open_classes(mask.source, mask.name, mask.crs, parts[0].frame)
    )
