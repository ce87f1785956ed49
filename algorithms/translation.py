"""Translatable text. It uses gettext, not Qt, so that methods and reports work without QGIS."""

import gettext
from pathlib import Path

_catalogue = gettext.NullTranslations()


def use_language(language: str, folder: Path = Path(__file__).parents[1] / "i18n") -> None:
    """Translate from now on into `language`, such as "fr"; English where there is no catalogue."""
    global _catalogue
    _catalogue = gettext.translation("shelfsea", folder, [language], fallback=True)


def tr(message: str, /, **values: object) -> str:
    """Translate a literal message, then fill its `{named}` places with `values`."""
    translated = _catalogue.gettext(message)
    return translated.format(**values) if values else translated
