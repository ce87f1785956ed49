"""`make demo`, `make zip` and `tools/run`."""

import shutil
import subprocess
import sys
import zipfile

from qgis.core import QgsProject
from qgis.PyQt.QtGui import QImage

from shelfsea.tests.support import ROOT, TOOLS_RUN
from shelfsea.tools.make_zip import make_zip


def test_the_demo_leaves_a_project_pictures_and_reports(provider, tmp_path):
    subprocess.run([sys.executable, "-m", "shelfsea.tools.demo", "demo"], cwd=tmp_path, check=True)
    moved = (tmp_path / "demo").rename(tmp_path / "moved")
    assert list(tmp_path.iterdir()) == [moved]
    project = QgsProject()
    assert project.read(str(moved / "shelfsea.qgz"))
    layers = project.mapLayers().values()
    assert all(layer.isValid() for layer in layers)
    maps = sum(layer.isSpatial() for layer in layers)
    assert len(list(moved.glob("*.png"))) == maps - 1  # The land has no picture of its own.
    for name in ("lengths", "regions", "eunis"):
        picture = QImage(str(moved / f"{name}.png"))
        assert len({picture.pixel(x, 400) for x in range(0, 800, 10)}) > 2
    assert len(list(moved.glob("*.html"))) == 5


def test_the_zip_holds_the_plugin_and_nothing_else(tmp_path):
    with zipfile.ZipFile(make_zip(ROOT, tmp_path)) as archive:
        names = {name.removeprefix("shelfsea/") for name in archive.namelist()}
    folders = ("algorithms", "api", "reports", "dependencies", "docs", "processing", "ui")
    files = (
        p for top in folders for p in (ROOT / top).rglob("*.*") if "__pycache__" not in p.parts
    )
    assert names >= {path.relative_to(ROOT).as_posix() for path in files}
    assert names >= {"metadata.txt", "LICENSE", "__init__.py", "i18n/fr/LC_MESSAGES/shelfsea.mo"}
    assert {name.partition("/")[0] for name in names if "/" in name} == {*folders, "i18n"}


def test_without_conda_the_runner_says_how_to_get_it(tmp_path):
    (tmp_path / "bin").mkdir()
    for tool in ("bash", "dirname", "cksum", "cut"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    environment = {"PATH": str(tmp_path / "bin"), "SHELFSEA_HOME": str(tmp_path / "home")}
    done = subprocess.run([TOOLS_RUN, "true"], env=environment, capture_output=True, text=True)
    assert done.returncode == 1
    assert "needs micromamba, mamba or conda" in done.stderr
