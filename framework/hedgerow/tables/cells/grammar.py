"""What a cell can say: a number, its error, a limit, or nothing.

A *marker* is what stands around a number, as "ND<" does in ND<0.5. It may also fill a cell alone,
or have a column of its own. It means the same in each place, for a feature and for the target.
"""

import html
import re
import unicodedata
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from hedgerow.tables.names import plain

#: How programs and people write an empty cell, in lower case.
DASHES = ("-", "--", "\N{EN DASH}", "\N{EM DASH}")
MISSING = (
    *("", "na", "n/a", "<na>", "nan", "null", "none", "?", ".", "...", "\u2026", *DASHES),
    *("#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#null!"),
)

#: The US Census's codes for a missing estimate or margin, for a margin of zero, and for the margin
#: of a median that lies in an open-ended interval.
CENSUS_MISSING = (-222222222, -333333333, -666666666, -888888888, -999999999)
CENSUS_ZERO, CENSUS_OPEN_ENDED = -555555555, -333333333

# These patterns are for Arrow, and apply to texts in lower case.
#: A cell that says why it has no number. Unlike an empty one, it is never a non-detect.
NO_RESULT = (
    r"^(not?[ _](sampl|test|measur|analy|report|record|avail|applic|done|data|result)[a-z]*"
    r"|n\.?[mst]\.?|qns|missing|fail(ed)?|error|invalid|rejected|lost|pending|unknown|refused"
    r"|ha?emoly[sz]ed|suppressed|withheld|n|\*{2,3}|\(([dsx]|na)\))$"
)
PLUS_MINUS = r"\s*(?:±|\+/?-)\s*"
NUMBER = r"[-+\x{2212}]?[.,]?\d(?:[\d.,' \x{a0}\x{202f}\x{2019}]*\d)?\.?(?:e[-+]?\d+)?"
CELL = (
    rf"(?s)^(?P<before>\D*?)"
    rf"(?:(?P<value>{NUMBER})(?:{PLUS_MINUS}(?P<error>{NUMBER}|\D+))?(?P<after>\D*))?$"
)
#: Other ways to write a cell. Five stars are the Census's margin of zero.
SPELLINGS = {"^true$": "1", r"^(false|\*{5})$": "0", f"^{PLUS_MINUS}": "", r"\s*%$|\$": ""}
#: A number whose mark, put in for MARK, may or may not separate thousands.
FRACTION = r"^[^\d.,]*\d*[MARK]\d+([eE][-+]?\d+)?([^\d.,]|$)"
THOUSANDS = r"^[^\d.,]*[1-9]\d{0,2}[MARK]\d{3}([^\d.,eE]|$)"
#: One whose commas separate thousands: 1,234,567, 1,234.5, $1,234, 250,000+ or >10,000.
GROUPED = (
    r"^[^\d.,]*[1-9]\d{0,2},\d{3}(,\d{3}|\.\d|[-+]\s*$)"
    r"|^\s*(>\s*[1-9]\d{0,2},000|\$[1-9]\d{0,2},\d{3})\s*$"
)
#: The unit that may follow a limit, as in <20 copies/mL.
UNIT = r"(?<=0)\s*([^\W\d]+/[^\W\d]+|pp[mb])$"

BELOW, MEASURED, ABOVE = -1, 0, 1
#: Too little was there to measure. That is below the limit, but above it for a magnitude or a Ct.
UNDETECTED = 2

# These are for a marker's letters and signs alone: "N.D. (<)" is nd<.
_PUNCTUATION = re.compile(r"""[\s.,:;@/_'"()\[\]]|(?<=[a-z])-(?=[a-z])|(?<=[a-z<>])\*""")
_LONGEST = 80
#: Laboratories list a result's qualifiers, as in "U F1". An R, for rejected, is asked about.
_SEVERAL_CODES = re.compile(r"(?!.*\bR\b)[A-Z<>*^][A-Z\d+-]?([\s,;/]+[A-Z<>*^][A-Z\d+-]?)+")
_LIMIT = (
    "(the)?([lu]?lo[dqr]|[eimp]?[dqr]l|l[dq]|mda|cutoff|range|limit(of[a-z]+)?"
    "|(method)?(det(ection)?|quantification|quantitation|reporting)(limit|level)?)"
)
_LESS = "<=?|=<|[≤≦⩽]|below|under|lessthan|lt|atmost"
_MORE = ">=?|=>|[≥≧⩾]|above|over|(more|greater)than|gt|atleast"
_NOT_SEEN = (
    "t?nd|(target)?(no[nt]?e?|un)(det|detect(s|ed|able|ion)?|reactive)|u[bj]?|[bj]u|trace|tr|d?nq"
    "|(detected(but)?)?notquantifi(ed|able)|neg(ative)?|absent|nogrowth"
    f"|b{_LIMIT}|(detected|present)?({_LESS}){_LIMIT}"
)
_NO_CYCLE = "undet(ermined)?|noc[pqt](value)?|not?amp(lifi(cation|ed))?"
#: What may stand on either side of a sign, and leaves its direction alone.
_ASIDE = f"({_NOT_SEEN}|{_NO_CYCLE}|{_LIMIT}|oor|detected|present|j|years)?"
_IN_ANY_PLACE = {
    ABOVE: f"{_ASIDE}({_MORE}){_ASIDE}|{_NO_CYCLE}|a{_LIMIT}|uloq|toohigh|ove?rflo?w"
    "|t[mn]tc|too(many|numerous)tocount"
    r"|(years)?(or|and)(more|higher|greater|older|above|over|up)|\+?inf(inity)?",
    UNDETECTED: f"({_NOT_SEEN})(at)?({_LIMIT})?=?|l?lo[dq]|mdl",
    BELOW: f"{_ASIDE}({_LESS}){_ASIDE}|toolow|(or|and)(less|lower|below|under)|-inf(inity)?",
    MEASURED: "=|~|≈|[bd]?j[-+bd]?",
}
_ALONE = {BELOW: "<[a-z]+", ABOVE: ">[a-z]+", UNDETECTED: "bd"}
_BESIDE_A_NUMBER = {BELOW: "-", ABOVE: r"\+", MEASURED: "e?"}
# Beside a number, these could be units, such as ul and h.
_IN_A_COLUMN = {
    UNDETECTED: "[bdhjq]{0,2}u[bdhjq]{0,2}",
    BELOW: "upper(limit)?|ul|left(censored)?",
    ABOVE: "lower(limit)?|ll|right(censored)?",
    MEASURED: r"0|false|no|==|eq|\*|[bdehj]{1,3}[-+]?|est(imated)?|detect(ed)?|measured|uncensored"
    "|nc|quantified|ok|valid|normal|pass(ed)?|accepted",
}


class Markers(NamedTuple):
    """How one column's markers are read: the user's own first, and then the usual ones.

    `inverted` is for a scale on which less signal is a higher number.
    """

    upper: Sequence[str] = ()
    lower: Sequence[str] = ()
    inverted: bool = False

    def in_cell(self, marker: str, has_number: bool) -> int | None:
        """-1 if the true value is below, 1 if above, 0 if measured, and None for other text."""
        sign = self._sign(marker, _BESIDE_A_NUMBER if has_number else _ALONE)
        return sign if has_number else sign or None

    def in_column(self, marker: str) -> int | None:
        """The same in a column of markers. With the user's own, any other is a measurement."""
        sign = self._sign(marker, _IN_A_COLUMN)
        if sign is None and _SEVERAL_CODES.fullmatch(marker):
            limits = {self._sign(code, _IN_A_COLUMN) for code in re.split(r"[\s,;/]+", marker)}
            limits -= {None, MEASURED}
            sign = limits.pop() if len(limits) == 1 else None
        unknown = MEASURED if self.upper or self.lower or marker.lower() in MISSING else None
        return unknown if sign is None else sign

    def _sign(self, marker: str, further: dict[int, str]) -> int | None:
        text = plain(marker.strip().lower())
        for sign, own in [(BELOW, self.upper), (ABOVE, self.lower)]:
            if text and any(fnmatchcase(text, plain(pattern.lower())) for pattern in own):
                return sign
        if text.isalpha() and "?" in "".join([*self.upper, *self.lower]):
            return None  # Each letter is for another feature.
        text = _PUNCTUATION.sub("", unicodedata.normalize("NFKC", html.unescape(text[:_LONGEST])))
        if marker.strip() and not text:
            return None  # Brackets alone can be an accountant's minus sign.
        for sign, pattern in [*_IN_ANY_PLACE.items(), *further.items()]:
            if re.fullmatch(pattern, text):
                return (ABOVE if self.inverted else BELOW) if sign == UNDETECTED else sign
        return None
