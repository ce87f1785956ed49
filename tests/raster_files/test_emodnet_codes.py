"""Class maps in EMODnet's codes are compared with ours class by class."""

import numpy as np
import pytest
from qgis.core import QgsProcessingException

from shelfsea import api
from shelfsea.algorithms.io.rasters import write_raster
from shelfsea.algorithms.legend import MapClass
from shelfsea.algorithms.sediment.schemes import EUNIS, FOLK, FOLK_5, FOLK_7
from shelfsea.tests.rasters import utm
from shelfsea.tests.support import table_of

PARTS = np.random.default_rng(0).dirichlet([1, 1.5, 0.15], (30, 30)).transpose(2, 0, 1)
EMODNET = np.uint8([0, 11, 12, 13, 2, 3, 4])[FOLK_7.classify(*PARTS)]
EMODNET[0] = 6  # No data, which leaves 870 cells.
EMODNET[1, :7] = 5  # Rock, which our maps lack, so that 863 cells agree.
NAMES = {11: "1.1 Mud", 12: "1.2 sandy Mud", 13: "1.3 muddy Sand", 2: "2. Sand"}
NAMES |= {3: "3. Coarse substrate", 4: "4. Mixed sediment", 5: "5. Rock & boulders", 6: "No data"}
LEGEND = [MapClass(code, label, "#808080") for code, label in NAMES.items()]


def class_map(path, codes, legend=(), band="classes"):
    write_raster(path, utm(codes.shape), {band: codes}, classes=legend)
    return path


@pytest.mark.parametrize("their_legend", [(), LEGEND])
@pytest.mark.parametrize(
    ("scheme", "legend", "band"),
    [
        (FOLK_7, True, "a"),
        (FOLK_7, False, "folk7"),
        (FOLK_7, False, "a"),
        (FOLK_5, True, "a"),
        (FOLK, True, "a"),
    ],
)
def test_emodnet_is_set_against_ours_class_by_class(
    run, tmp_path, their_legend, scheme, legend, band
):
    codes = scheme.classify(*PARTS)
    ours = class_map(tmp_path / "ours.tif", codes, scheme.legend() if legend else (), band)
    theirs = class_map(tmp_path / "theirs.tif", EMODNET, their_legend)
    is_ambiguous = scheme is FOLK and not their_legend
    if is_ambiguous:
        with pytest.raises(QgsProcessingException, match="may be EMODnet's"):
            run("comparemaps", INPUT=ours, REFERENCE=theirs)
    found = run("comparemaps", INPUT=ours, REFERENCE=theirs, MATCH=3 if is_ambiguous else 0)
    assert (found["CELLS"], found["AGREEMENT"]) == (870, pytest.approx(863 / 870))
    common = FOLK_5 if scheme is FOLK_5 else FOLK_7
    assert table_of(found["OUTPUT"]).reference.tolist() == [c.label for c in common.legend(True)]
    turned = api.compare_maps(theirs, ours, match="emodnet" if is_ambiguous else "automatic")
    assert (turned.agreement_map.sum(), turned.agreement_map.count()) == (863, 870)


def test_codes_that_fit_two_schemes_are_not_guessed(tmp_path):
    ours = class_map(tmp_path / "ours.tif", FOLK_7.classify(*PARTS), FOLK_7.legend())
    no_mud = class_map(tmp_path / "theirs.tif", np.where(EMODNET > 10, 0, EMODNET).astype("u1"))
    with pytest.raises(api.InputError, match="may be EMODnet's or those of ours"):
        api.compare_maps(ours, no_mud)
    assert api.compare_maps(ours, no_mud, match="emodnet").agreement > 0.95
    eunis = class_map(tmp_path / "eunis.tif", EUNIS.classify(*PARTS), EUNIS.legend())
    theirs = class_map(tmp_path / "all.tif", EMODNET)
    with pytest.raises(api.InputError, match="Classify it as EMODnet Folk 7"):
        api.compare_maps(eunis, theirs)
    assert api.compare_maps(theirs, theirs).cells == 900
