"""The bathymetric position index, beside GRASS."""

import os
import subprocess
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from affine import Affine

from ..algorithms.example.fields import rough_surface
from ..algorithms.grids.blocks import Band
from ..algorithms.grids.frame import Frame
from ..algorithms.terrain.measures import Measures, Terrain
from ..algorithms.terrain.scales import Ring
from .contest import Agreement, Contest
from .measuring import CORES, Timing

_SIDE = 800
_CHECKED = np.s_[::97, ::97]


def _bathymetry() -> np.ndarray:
    relief = rough_surface(np.random.default_rng(0), (_SIDE, _SIDE), 32)
    return (20 * relief - 100).astype(np.float32)


def our_index(radius: int, trial: Timing) -> np.ndarray:
    frame = Frame(Affine(10, 0, 5e5, 0, -10, 6e6), "EPSG:32631", _SIDE, _SIDE)
    band, measures = Band.of(_bathymetry(), frame), Measures([], bpi_rings=[Ring(radius)])
    return trial.time(lambda: Terrain(band, measures).arrays(), 10)[f"bpi_{radius}"]


def grass_index(trial: Timing) -> np.ndarray:
    """Only r.neighbors is timed: not GRASS's start, the import, the subtraction or the export."""
    elevation = _bathymetry()
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        run = partial(_run, folder, _grass_session(folder))
        elevation.tofile(folder / "z")
        sides = f"north={_SIDE} south=0 east={_SIDE} west=0 rows={_SIDE} cols={_SIDE}"
        run(f"r.in.bin -f input=z output=z bytes=4 {sides}")
        run("g.region raster=z")
        command = f"r.neighbors -c input=z output=mean size=101 nprocs={CORES} --overwrite"
        trial.time(partial(run, command), 2)
        trial.peak_bytes = 0  # That of this process says nothing of GRASS.
        run("r.out.bin -f input=mean output=mean bytes=4")
        trial.notes.append(run("g.version").strip() + ".")
        return elevation - np.fromfile(folder / "mean", np.float32).reshape(elevation.shape)


def _grass_session(folder: Path) -> dict[str, str]:
    """The environment in which GRASS's modules run directly."""
    start = partial(
        _run, folder, {"PATH": os.defpath + os.pathsep + os.environ["PATH"], "HOME": str(folder)}
    )
    home = start("grass --config path").strip()
    start("grass -c XY plane -e")
    (folder / "rc").write_text(f"GISDBASE: {folder}\nLOCATION_NAME: plane\nMAPSET: PERMANENT\n")
    paths = {"PATH": f"{home}/bin", "LD_LIBRARY_PATH": f"{home}/lib"}
    return {"GISBASE": home, "GISRC": str(folder / "rc"), **paths}


def _run(folder: Path, environment: dict[str, str], command: str) -> str:
    return subprocess.run(
        command.split(), cwd=folder, env=environment, check=True, capture_output=True, text=True
    ).stdout


def same_index(ours: np.ndarray, theirs: np.ndarray) -> Agreement:
    error = np.abs(ours - theirs).max()
    return Agreement(error < 1e-3, f"within {error:.0e} m")


def same_as_plain_mean(ours: np.ndarray, _: np.ndarray) -> Agreement:
    elevation, places = _bathymetry().astype(float), np.indices((_SIDE, _SIDE))
    plain = [
        elevation[row, column]
        - elevation[np.hypot(places[0] - row, places[1] - column) <= 500].mean()
        for row, column in zip(*(axis[_CHECKED].ravel() for axis in places), strict=True)
    ]
    holds, evidence = same_index(ours[_CHECKED].ravel(), np.array(plain))
    return Agreement(holds, f"{evidence} of plain means at {len(plain)} cells")


CONTESTS = [
    Contest(
        "bpi",
        "BPI of radius 50 on 800 × 800 cells",
        None,
        partial(our_index, 50),
        "GRASS `r.neighbors`",
        grass_index,
        same_index,
        least_ratio=30,
        programs=["grass"],
    ),
    Contest(
        "bpi-500",
        "The same at radius 500",
        None,
        partial(our_index, 500),
        "Shelf Sea at radius 50",
        partial(our_index, 50),
        same_as_plain_mean,
        least_ratio=0.25,
    ),
]
