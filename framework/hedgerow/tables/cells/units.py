"""The usual units of laboratories and catalogues, as far as it takes to convert one to another."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from typing import Any

_PREFIXES = {"f": -15, "p": -12, "n": -9, "u": -6, "m": -3, "c": -2, "d": -1, "": 0, "k": 3}
_BASES = ("g", "L", "mol", "M", "m", "s", "eq", "IU", "U", "Bq", "Ci", "S", "V", "Jy", "pc", "mag")
#: Each unit's size, and the unit that this is counted in; "" for a pure ratio.
_UNITS = {
    **{p + base: (10.0**power, base) for p, power in _PREFIXES.items() for base in _BASES},
    **{p + "l": (10.0**power, "L") for p, power in _PREFIXES.items()},
    **{"%": (1e-2, ""), "wt%": (1e-2, ""), "ppm": (1e-6, ""), "ppb": (1e-9, "")},
    **{"min": (60.0, "s"), "h": (3600.0, "s"), "d": (86400.0, "s"), "yr": (31557600.0, "s")},
    **{"deg": (3600.0, "arcsec"), "arcmin": (60.0, "arcsec"), "arcsec": (1.0, "arcsec")},
    **{"mas": (1e-3, "arcsec"), "uas": (1e-6, "arcsec")},
    **{"MJy": (1e6, "Jy"), "Mpc": (1e6, "pc"), "Gpc": (1e9, "pc"), "sr": (1.0, "sr")},
    **{"mcg": (1e-6, "g"), "lb": (453.59237, "g"), "in": (0.0254, "m"), "ft": (0.3048, "m")},
    **{"lbs": (453.59237, "g"), "m3": (1e3, "L"), "dm3": (1.0, "L"), "cm3": (1e-3, "L")},
}
#: A unit at the end of a column's name: lead (mg/L), lead [mg/L], lead_mg_L or lead_ppm.
_IN_NAME = re.compile(
    r"\s*[(\[]([^()\[\]]*[^\W\d][^()\[\]]*|%)[)\]]$"
    r"|[_ ]([numkµμ]?(?:g|mol)(?:[_/][mdk]?[lg]|[md]?l|kg)|pp[mb]"
    r"|(?-i:[umk]g|[mck]m|[numµμ]?Jy|mas))$",
    re.IGNORECASE,
)


def split_unit(column: str) -> tuple[str, str | None]:
    """A column's name without its unit, and that unit."""
    match = _IN_NAME.search(column)
    return (column[: match.start()], match[1] or match[2]) if match else (column, None)


def is_unit(text: str) -> bool:
    return _parsed(text) is not None


def is_mixed(texts: Collection[str]) -> bool:
    """Whether these are different units, and not just spellings of one."""
    return any(factor(text, min(texts)) != 1 for text in texts)


def factor(unit: Any, other: Any) -> float | None:
    """How many of `other` make one `unit`, or None if that is not known.

    Each is text or astropy's object. The error of a logarithm is in dex or mag, whatever it is of.
    """
    if not isinstance(unit, str) and not isinstance(other, str):
        unit, other = (getattr(own, "function_unit", own) for own in (unit, other))
        try:
            return float(f"{unit.to(other):.12g}")
        except (TypeError, ValueError):
            return 1.0 if unit == other else None
    one, two = _parsed(str(unit)), _parsed(str(other))
    if one and two:
        return float(f"{one[0] / two[0]:.12g}") if one[1] == two[1] else None
    return 1.0 if _squeezed(str(unit)).lower() == _squeezed(str(other)).lower() else None


def _squeezed(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).replace("\N{GREEK SMALL LETTER MU}", "u")
    text = re.sub(r"[ .·*]([^\W\d]+)\^?[-\u2212](?:1|(3))", r"/\1\2", text)  # As in mg L-1.
    text = re.sub(r" per |_|(?:(?<=g)|(?<=mol))(?=[md]?[lL]$|kg$)", "/", text)
    return re.sub(r"[\s()\[\]^]", "", text)


def _parsed(text: str) -> tuple[float, Counter[str]] | None:
    """A unit such as mg/L as its size and the powers of its base units."""
    text, _, species = text.partition(" as ")  # Nitrate as N is not nitrate as NO3.
    if basis := re.search(r"(?i)[ (-]+(dry|wet)( w(eigh)?t\.?)?\)?$", text):
        text, species = text[: basis.start()], f"{species} {basis[1].lower()}"
    text = re.sub(r"^([fpnum])M$", r"\1mol/L", _squeezed(text))
    # Some laboratories write MG/L. Alone, a unit's case counts: mM is not mm.
    any_case = "/" in text or (text.isupper() and len(text) > 2)
    for spelling in [text, text.lower()] if any_case else [text]:
        if all(part in _UNITS for part in spelling.split("/")):
            size, powers = 1.0, Counter(species.split())
            for k, (scale, base) in enumerate(_UNITS[part] for part in spelling.split("/")):
                size *= 1 / scale if k else scale
                powers[base] += (-1 if k else 1) * bool(base)
            return size, powers
    return None
