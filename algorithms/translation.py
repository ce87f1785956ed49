"""Translatable text. It uses gettext, not Qt, so that methods and reports work without QGIS."""

import gettext
from contextvars import ContextVar
from pathlib import Path

_catalogue = gettext.NullTranslations()
CLIENT_CATALOGUE: ContextVar[gettext.NullTranslations] = ContextVar("client_catalogue")
"""Set on a cluster's worker, which speaks to each client in that client's language."""


def use_language(language: str, folder: Path = Path(__file__).parents[1] / "i18n") -> None:
    """Translate from now on into `language`, such as "fr"; English where there is no catalogue."""
    global _catalogue
    _catalogue = gettext.translation("shelfsea", folder, [language], fallback=True)


def catalogue() -> gettext.NullTranslations:
    return CLIENT_CATALOGUE.get(_catalogue)


def tr(message: str, /, **values: object) -> str:
    """Translate a literal message, then fill its `{named}` places with `values`."""
    translated = catalogue().gettext(message)
    return translated.format(**values) if values else translated
