"""Recognises a map in EMODnet's Folk 7 codes, and sets its classes against ours."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..errors import InputError, listing
from ..legend import split_label
from ..sediment.schemes import EUNIS, FOLK_5, FOLK_7, SCHEMES, Scheme, SedimentClass
from ..translation import tr

# EMODnet's code, our symbol in Folk 7, and the words by which its legends name the class.
_CLASSES = {
    11: ("M", "mud"),
    12: ("sM", "sandy mud"),
    13: ("mS", "muddy sand"),
    2: ("S", "sand"),
    3: ("CS", "coarse.*"),
    4: ("Mx", "mixed.*"),
    5: ("R", "rock.*"),
}
_MUDS = {11, 12, 13}
# No data, restricted and unpublic; and the 0 that is left when polygons are rasterised.
_WITHOUT_CLASS = {6, 9, 10, 0}

ClassOfCode = dict[int, SedimentClass]
"""The class of each code of a map. Codes that mean "no data" are absent."""


@dataclass(frozen=True)
class CodedMap:
    """`codes` occur in the map. `labels` are the names in its legend, if it has any."""

    name: str
    codes: frozenset[int]
    labels: Mapping[int, str]
    band_names: Sequence[str] = ()

    @property
    def own_scheme(self) -> Scheme | None:
        """That of a map that Shelf Sea made, by its legend or else by its band's name."""
        symbols = {code: split_label(label)[0] for code, label in self.labels.items()}
        for scheme in SCHEMES:
            known = {entry.code: entry.symbol for entry in scheme.classes}
            if known.items() <= symbols.items() or (not symbols and scheme.key in self.band_names):
                return scheme
        return None

    @property
    def may_be_emodnet(self) -> bool:
        return (
            not self.own_scheme
            and self.codes <= _CLASSES.keys() | _WITHOUT_CLASS
            and all(
                re.fullmatch(_CLASSES[code][1], in_our_words(split_label(label)[1].lower().strip()))
                for code, label in self.labels.items()
                if code in _CLASSES
            )
        )

    @property
    def is_labelled_emodnet(self) -> bool:
        return self.may_be_emodnet and bool(_MUDS & self.labels.keys())


def in_our_words(name: str) -> str:
    """A name in lower case from an EMODnet legend, without its number.

    >>> in_our_words("3. coarse substrate"), in_our_words("5 rock & boulders")
    ('coarse sediment', 'rock and boulders')
    """
    name = re.sub(r"^\d[\d.]*[ -]+(?=mud|sand|coarse|mixed|rock)", "", name).replace("&", "and")
    return re.sub(r"^coarse(-grained)? (substrate|sediment)$", "coarse sediment", name)


def common_classes(
    maps: Sequence[CodedMap], is_asked_for: bool = False
) -> list[ClassOfCode] | None:
    """Both maps' classes in one scheme, if one of them has EMODnet's codes; otherwise None.

    With `is_asked_for`, a map that may have those codes is taken to have them.
    """
    schemes = [_scheme(one, other, is_asked_for) for one, other in (maps, maps[::-1])]
    is_emodnet = [
        not scheme and _is_emodnet(one, of_other, other, is_asked_for)
        for one, other, scheme, of_other in zip(
            maps, maps[::-1], schemes, schemes[::-1], strict=True
        )
    ]
    if not any(is_emodnet):
        if is_asked_for:
            raise InputError(
                tr("Neither map has EMODnet's codes, which are {codes}.", codes=listing(_CLASSES))
            )
        return None
    for one, other, scheme, is_theirs in zip(maps, maps[::-1], schemes, is_emodnet, strict=True):
        if not (is_theirs or scheme) and one.labels:
            return None
        if not is_theirs and scheme in (None, EUNIS):
            raise InputError(
                tr(
                    "{emodnet} has EMODnet's Folk 7 codes, and {other} is not known to follow a "
                    "Folk scheme. Classify it as EMODnet Folk 7, or choose how classes are "
                    "matched (MATCH).",
                    emodnet=other.name,
                    other=one.name,
                )
            )
    common = FOLK_5 if FOLK_5 in schemes else FOLK_7
    ours = {entry.symbol: entry.code for entry in (*FOLK_7.classes, FOLK_7.rock)}
    from_folk_7 = FOLK_7.merged_into(common)
    theirs = {code: from_folk_7[ours[symbol]] for code, (symbol, _) in _CLASSES.items()}
    return [scheme.merged_into(common) if scheme else theirs for scheme in schemes]


def _scheme(one: CodedMap, other: CodedMap, is_asked_for: bool) -> Scheme | None:
    """Which of our schemes `one` follows, if any.

    Against an EMODnet map, unnamed codes from 1 to 7 are our Folk 7 if some are beyond Folk 5's.
    """
    is_beside_emodnet = other.may_be_emodnet and (is_asked_for or _has_emodnet_muds(other))
    is_bare_folk_7 = not one.labels and one.codes <= set(range(1, FOLK_7.rock.code + 1))
    if one.own_scheme or not (is_beside_emodnet and is_bare_folk_7):
        return one.own_scheme
    if is_asked_for:
        return FOLK_7 if not one.may_be_emodnet or _has_emodnet_muds(other) else None
    return FOLK_7 if max(one.codes) > FOLK_5.rock.code and not one.may_be_emodnet else None


def _has_emodnet_muds(one: CodedMap) -> bool:
    return one.is_labelled_emodnet or bool(one.codes & _MUDS)


def _is_emodnet(
    one: CodedMap, other_scheme: Scheme | None, other: CodedMap, is_asked_for: bool
) -> bool:
    if not one.may_be_emodnet:
        return False
    if is_asked_for or one.is_labelled_emodnet:
        return True
    if other_scheme is None:
        # Two maps without names that share the codes are rightly matched by code.
        is_unlike = not other.may_be_emodnet and len(one.codes & _MUDS) > 1
        fits_our_codes = other.codes <= set(range(1, FOLK_7.rock.code + 1))
        return other.is_labelled_emodnet or (is_unlike and fits_our_codes)
    if one.labels:
        return other_scheme is not EUNIS
    if max(one.codes) > other_scheme.rock.code:
        return True
    if other_scheme in (EUNIS, FOLK_5):  # Their codes 2 to 5 are also EMODnet's.
        return False
    raise InputError(
        tr(
            "{name} has no class names, and its codes ({codes}) may be EMODnet's or those of "
            "{other}. Choose how classes are matched (MATCH): by EMODnet's codes, or by code.",
            name=one.name,
            codes=listing(sorted(one.codes)),
            other=other.name,
        )
    )
