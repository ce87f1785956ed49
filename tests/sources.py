"""The plugin's modules, for the tests that read or import every one."""

from shelfsea.tests.support import ROOT

FOLDERS = ("algorithms", "api", "dependencies", "processing", "reports", "ui")


def sources(folders=FOLDERS):
    return [path for folder in folders for path in sorted((ROOT / folder).rglob("*.py"))]


def module_name(path):
    parts = path.relative_to(ROOT).with_suffix("").parts
    return ".".join(["shelfsea", *parts]).removesuffix(".__init__")
