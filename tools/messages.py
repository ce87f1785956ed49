"""Gathers the strings in `tr` into i18n/, then updates and compiles each language's catalogue.

Usage: make messages
To start a language, copy i18n/shelfsea.pot to i18n/LANGUAGE/LC_MESSAGES/shelfsea.po.
"""

import ast
from datetime import UTC, datetime
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import generate_po, read_po

ROOT = Path(__file__).resolve().parents[1]
TEMPLATE = ROOT / "i18n" / "shelfsea.pot"
_LAYERS = ("algorithms", "api", "processing", "reports", "ui")
_SOURCES = ("*.py", *(f"{layer}/**/*.py" for layer in _LAYERS))

# Babel's own header has the time of the run, and stand-ins for people and addresses.
_HEADER = r"""{comment}
msgid ""
msgstr ""
"Project-Id-Version: Shelf Sea\n"
"Language: {language}\n"
"MIME-Version: 1.0\n"
"Content-Type: text/plain; charset=utf-8\n"
"Content-Transfer-Encoding: 8bit\n"

"""


def source_strings() -> set[str]:
    """By Python's own parser, since Babel's does not look inside f-strings."""
    paths = (path for pattern in _SOURCES for path in ROOT.glob(pattern))
    found = set()
    for node in (node for path in paths for node in ast.walk(ast.parse(path.read_bytes()))):
        match node:
            case ast.Call(func=ast.Name(id="tr"), args=[ast.Constant(value=str(text)), *_]):
                found.add(text)
    return found


def read_catalogue(path: Path) -> Catalog:
    with path.open("rb") as file:
        return read_po(file, abort_invalid=True)


def _write(path: Path, catalogue: Catalog, comment: str, language: str) -> None:
    for message in catalogue:
        # Babel takes the "% i" of "95% intervals" for a format, which `tr` never fills.
        message.flags &= {"fuzzy"}
    entries = "".join(generate_po(catalogue, omit_header=True, sort_by="message", width=100))
    header = _HEADER.format(comment=comment, language=language)
    path.write_text(header + entries.rstrip() + "\n", encoding="utf-8", newline="\n")


def _update(path: Path, strings: set[str]) -> None:
    language = path.parents[1].name
    catalogue = read_catalogue(path)
    catalogue.locale = language
    for text in {str(message.id) for message in catalogue if message.id} - strings:
        catalogue.delete(text)
    for text in strings:
        if text not in catalogue:
            catalogue.add(text)
    _write(path, catalogue, catalogue.header_comment, language)
    # The compiled header must have a date; a fixed one gives the same bytes on every run.
    catalogue.creation_date = datetime.fromtimestamp(0, UTC)
    with path.with_suffix(".mo").open("wb") as file:
        write_mo(file, catalogue)
    waiting = sum(not message.string or message.fuzzy for message in catalogue if message.id)
    print(f"{language}: {waiting} of {len(strings)} strings are still to be translated.")


def main() -> None:
    strings = source_strings()
    template = Catalog()
    for text in strings:
        template.add(text)
    _write(TEMPLATE, template, "# The translatable strings of Shelf Sea.", language="")
    for path in sorted(TEMPLATE.parent.glob("*/LC_MESSAGES/shelfsea.po")):
        _update(path, strings)


if __name__ == "__main__":
    main()
