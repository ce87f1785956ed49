"""Writes the plugin as a ZIP for QGIS's plugin manager: `python tools/make_zip.py FOLDER`."""

import configparser
import sys
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# The plugin repository's limit, and the fields that only a publisher can supply.
LARGEST_BYTES = 25_000_000
CONTACT_FIELDS = ("email", "repository", "tracker", "homepage")


def shipped_files(root: Path) -> list[Path]:
    """The wheel's files, and the two that a wheel keeps in its metadata."""
    project = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))
    patterns = project["tool"]["setuptools"]["package-data"]["shelfsea"]
    patterns += ["__init__.py", "plugin.py", "LICENSE", "README.md"]
    found = {path.relative_to(root) for pattern in patterns for path in root.glob(pattern)}
    return sorted(p for p in found if (root / p).is_file() and not p.name.startswith("."))


def make_zip(root: Path, folder: Path) -> Path:
    metadata = configparser.ConfigParser(interpolation=None)
    metadata.read(root / "metadata.txt", encoding="utf-8")
    general = metadata["general"]
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"shelfsea-{general['version']}.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in shipped_files(root):
            archive.write(root / file, f"shelfsea/{file.as_posix()}")
    size = path.stat().st_size
    if size > LARGEST_BYTES:
        path.unlink()
        sys.exit(f"The ZIP would be {size / 1e6:.1f} MB, over the plugin repository's limit.")
    print(f"Wrote {path} ({size / 1e6:.1f} MB).")
    if empty := [field for field in CONTACT_FIELDS if not general.get(field)]:
        print(f"Before publishing it, fill in these fields of metadata.txt: {', '.join(empty)}.")
    return path


if __name__ == "__main__":
    make_zip(ROOT, Path(sys.argv[1]))
