"""Tell columns of figures from columns of labels: codes, years and identifiers are labels.

``training/train_columns.py`` makes ``columns.json``, the classifier for columns of numbers.
"""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from statistics import median

import numpy as np

from warehouse_crawler.language import ANY, Language
from warehouse_crawler.language.numbers import is_flag
from warehouse_crawler.language.periods import YEAR, is_period, is_year, names_time
from warehouse_crawler.language.words import name_words
from warehouse_crawler.tables.structure.column_traits import SAMPLE, Column, sampled, traits
from warehouse_crawler.tables.structure.model import Network

__all__ = ["SURE", "figure_columns", "figure_odds", "holds_figures", "sampled", "unsure_labels"]

SURE = 9.0  # the log-odds of what a rule decides
_NAMES_ATTRIBUTE = (
    r"(?:\w+ ){0,2}<columns.position>(?: \w+)?|<columns.attribute>|<columns.scale>"
    r"|(?:<columns.position> ?)[xy]|[xy] ?<columns.position>|.*<columns.quality>"
)
_NAMES_AMOUNT = r"<columns.amount>|%"
_NAMES_CODE = r"<columns.code>|<columns.serial>|<columns.row>"
_NAMES_KEY = rf"{_NAMES_CODE}|<columns.classes>|<periods.time>"
_SMALL = re.compile(r"0|[1-9]\d{0,2}")
_PACKED_MONTH = re.compile(rf"{YEAR}(?:0[1-9]|1[0-2])(?:[0-3]\d)?")  # or a day
_FEW = 6  # rows
_SHORTEST_CODE = 3  # digits
_FILE = re.compile(r"\S.*\.(?:csv|tsv|txt|xlsx?|ods|zip|gz|7z|pdf|json|xml|px|docx?)", re.I)
_SOME = 0.25  # of a column's numbers; a few codes may have a decimal point by accident
_COORDINATE = 6  # characters; shorter numbers under x and y are those of a chart
_NARROWLY = 1.5  # log-odds; within these, the classifier alone decides nothing
_UNSURE = 3.0  # log-odds; within these, a second sign may overrule the classifier
_LARGE = 6  # digits; codes this long keep their width, or lose one leading zero
_SIZES = 4  # different numbers of digits in one column; ages and classes have fewer
_CLOSE = 0.25  # of their spread: the usual gap between two columns that move together
_IN_STEP = 0.95  # the correlation of two series that move together, whatever their sizes
_UNAVAILABLE = re.compile(r"\.{2,3}|…")
_FILLER = re.compile("9{4,}")  # stands for "does not apply"
_RANGE_SIGN = re.compile(r"[-–—~〜～]")
_SECOND_CHANCE = -3.0  # log-odds; in a table with no other figures, a column above this has them


@cache
def _networks() -> list[Network]:
    stored = json.loads(files(__package__).joinpath("columns.json").read_bytes())
    return list(map(Network.from_json, stored["networks"]))


def figure_odds(
    columns: Sequence[Column], language: Language, looks: Sequence[float] | None = None
) -> list[float]:
    """Return the log-odds that each column holds figures. *looks* add what its cells' look says."""
    odds: list[float] = []
    lists_files = any(each.words and all(map(_FILE.fullmatch, each.sample)) for each in columns)
    is_map = {"x", "y"} < {each.name for each in columns}
    leading = True
    for at, column in enumerate(columns):
        look = looks[at] if looks else 0
        is_size = lists_files and language.has("columns.size", column.name)
        is_place = is_map and column.name in ("x", "y") and column.size >= _COORDINATE
        is_key = leading and (_is_fixed_code(column, language) or _is_in_range(columns, at))
        if is_size or is_place or is_key or _is_second_coordinate(columns, at, language):
            odds.append(-SURE)
        elif (ruled := by_rule(column, leading, look, language)) is not None:
            odds.append(SURE if ruled else -SURE)
        elif _has_amounts(columns, at, leading, language):
            odds.append(SURE)
        else:
            described = np.array(traits(columns, at, leading, language), np.float32)
            odds.append(look + sum(float(n.logits(described)[0]) for n in _networks()))
        odds[-1] = _with_second_sign(odds[-1], columns, at, leading, language)
        leading = leading and (odds[-1] <= 0 or (at > 0 and not column.numbers))
    for at in reversed(range(len(columns) - 1)):
        is_open = odds[at] <= 0 and -SURE not in odds[at : at + 2]
        if is_open and _moves_with(columns[at], columns[at + 1], odds[at + 1] > 0, language):
            odds[at : at + 2] = _NARROWLY, max(odds[at + 1], _NARROWLY)
    is_series = len(columns) > 1 and odds[0] <= 0 and _dates_each_row(columns[0], language)
    for at in range(1, len(columns)):
        beside = min(odds[at - 1], odds[at + 1]) if at + 1 < len(odds) else 0
        if -SURE < odds[at] <= 0 and _is_no_key(columns[at], odds[at], beside, is_series, language):
            odds[at] = _NARROWLY
    return _like_namesakes(odds, columns)


def _is_no_key(
    column: Column, odds: float, beside: float, is_series: bool, language: Language
) -> bool:
    """Whether numbers stand where no label is needed: among figures, or after each row's date.

    *beside* has the lower odds of the two neighbours.
    """
    if language.pattern(_NAMES_CODE).search(column.name):
        return False
    is_varied = len(set(column.numbers)) > len(column.sample) / 2
    is_spread = is_varied and len({len(str(each)) for each in column.wholes}) >= _SIZES
    is_outvoted = beside >= _UNSURE and odds > -_NARROWLY
    if language.equals("columns.classes", column.name):
        return is_spread and is_outvoted
    if is_spread and beside > 0:
        return True
    if not column.name or _holds_periods(column, language):
        return False
    if is_series and is_varied and odds > -_UNSURE and column.size >= _SHORTEST_CODE:
        return len(set(np.diff(column.wholes).tolist())) > len(column.wholes) / 2
    return is_outvoted and column.numbers.count("0") > 1


def _dates_each_row(column: Column, language: Language) -> bool:
    texts = column.texts[:SAMPLE]
    return len(set(texts)) == len(texts) > _FEW and all(
        is_period(t, language) for t in texts[:_FEW]
    )


def _like_namesakes(odds: list[float], columns: Sequence[Column]) -> list[float]:
    """Where a header recurs, a column that the classifier is unsure of goes with the others."""
    namesakes = defaultdict(list)
    for each, column in zip(odds, columns, strict=True):
        if column.name and column.numbers:
            namesakes[column.header].append(each)
    usual = {name: median(each) for name, each in namesakes.items() if len(each) > 2}
    return [
        usual[column.header] if abs(each) < _UNSURE <= abs(usual.get(column.header, 0)) else each
        for each, column in zip(odds, columns, strict=True)
    ]


def _moves_with(column: Column, figures: Column, are_sure: bool, language: Language) -> bool:
    """Whether two named columns rise and fall together, as no codes do.

    *are_sure* says that the second is known to hold figures.
    """
    own, other = (np.array(each.wholes, float) for each in (column, figures))
    if any(not c.name or language.pattern(_NAMES_KEY).search(c.name) for c in (column, figures)):
        return False
    if not (_FEW < len(own) == len(other)) or not (own.std() and other.std()):
        return False
    if 0 < np.abs(own - other).mean() < _CLOSE * min(own.std(), other.std()):
        return True
    is_amount = column.size >= _LARGE and len(set(np.diff(own))) > len(own) / 2
    is_open = are_sure and is_amount and not _are_years(column)
    return is_open and np.corrcoef(own, other)[0, 1] > _IN_STEP


def _with_second_sign(
    odds: float, columns: Sequence[Column], at: int, leading: bool, language: Language
) -> float:
    """Where the classifier is unsure, let a column's name, place or spread decide."""
    column = columns[at]
    if abs(odds) >= _UNSURE:
        return odds
    is_amount = language.pattern(_NAMES_AMOUNT).search(column.name)
    is_key = not is_amount and language.pattern(_NAMES_KEY).search(column.name)
    if odds <= 0:
        is_spread = column.size >= _LARGE and len(set(map(len, column.numbers))) > 2
        return _NARROWLY if at and is_spread and column.name and not is_key else odds
    is_class = not is_amount and language.starts("columns.classes", column.name)
    is_label = is_class or (leading and _is_among_names(columns, at))
    is_filler = (
        sum(bool(_FILLER.fullmatch(text)) for text in column.sample) > len(column.sample) / 2
    )
    return 0 if is_filler or (is_label and odds < _NARROWLY) else odds


def _is_second_coordinate(columns: Sequence[Column], at: int, language: Language) -> bool:
    """Whatever its name, a like column after a lone latitude is its longitude."""
    named = [language.has("columns.position", each.name) for each in columns[max(at - 2, 0) : at]]
    if named[-1:] != [True] or sum(named) > 1:
        return False
    before, column = columns[at - 1 : at + 1]
    is_like = min(before.size, column.size) > _COORDINATE and column.fractional > _SOME
    return is_like and not language.pattern(_NAMES_AMOUNT).search(column.name)


def _is_fixed_code(column: Column, language: Language) -> bool:
    """Whether one long number stands in every row, under no name of an amount or a period."""
    text, *others = set(column.sample) or {""}
    is_fixed = not others and len(column.texts) > _FEW and text.isdecimal() and int(text) % 100 > 0
    if not is_fixed or len(text) < _SHORTEST_CODE or is_period(column.header, language):
        return False
    return not language.pattern(_NAMES_AMOUNT).search(column.name)


def _is_in_range(columns: Sequence[Column], at: int) -> bool:
    """Whether a column is part of a class that has a cell for each of ``15``, ``-`` and ``19``."""
    for middle in range(max(at - 1, 1), min(at + 2, len(columns) - 2)):
        low, sign, high = columns[middle - 1 : middle + 2]
        dashes = sum(bool(_RANGE_SIGN.fullmatch(text)) for text in sign.sample)
        if dashes > len(sign.sample) / 2 and not sign.numbers and sign.header in ("", low.header):
            return bool(low.wholes and high.wholes) and high.header in ("", low.header)
    return False


def _is_among_names(columns: Sequence[Column], at: int) -> bool:
    before, after = columns[at - 1 : at], columns[at + 1 : at + 3]
    is_between = len(before) + len(after) > 2 and all(each.is_text for each in (*before, *after))
    return is_between and any(each.numbers and not each.is_text for each in columns[at + 3 :])


def unsure_labels(
    columns: Sequence[Column], odds: Sequence[float], language: Language
) -> list[int]:
    """Return the columns of numbers that were taken for labels on weak evidence.

    The evidence is weak if the odds are narrow, or if only its values speak against a named column
    that stands where figures do: after all the names, and with no figures that it could label.
    """
    last = max((at for at, each in enumerate(odds) if each > 0 or columns[at].is_text), default=0)
    return [
        at
        for at, column in enumerate(columns)
        if odds[at] <= 0 and odds[at] != -SURE and column.numbers and not column.is_text
        if not _holds_periods(column, language)
        if odds[at] > -_NARROWLY
        or (at > last and column.name and not language.pattern(_NAMES_KEY).search(column.name))
    ]


def _holds_periods(column: Column, language: Language) -> bool:
    """Whether a column is named as one of periods, or has only a few years, each used often."""
    if names_time(column.name, language, whole=True):
        return True
    numbers = set(column.numbers)
    return len(numbers) <= len(column.numbers) / 2 and all(map(is_year, numbers))


def by_rule(column: Column, leading: bool, look: float, language: Language) -> bool | None:
    """Decide on a column of words or of flags, and on one whose name leaves no question."""
    numbers, words = column.numbers, column.words
    if not numbers:
        texts = column.sample
        lettered = any(text.isalpha() and len(text) == 1 for text in texts)
        is_headed = not leading and column.name and not language.has("columns.flag", column.name)
        by_look = bool(texts) and look > 0 and bool(is_headed or not lettered)
        if is_headed and texts and all(map(_UNAVAILABLE.fullmatch, texts)):
            return True  # figures that are yet to come
        if lettered and language.equals("columns.classes", column.name):
            return False  # F under "Sex" is no flag
        return all(map(is_flag, texts)) and (by_look or is_period(column.header, language))
    # A few words, each used often, are flags of the publisher's own.
    most = len(numbers) / 2 if leading else len(numbers)
    wordy = len(set(words)) > max(2, most) or (column.is_text and look <= 0)
    if wordy and not language.pattern(_NAMES_AMOUNT).fullmatch(column.name):
        return is_period(column.header, language)
    if language.pattern(_NAMES_ATTRIBUTE).fullmatch(column.name):
        return False
    is_dated = len(numbers) > _FEW and column.size == len("2000") and _are_years(column)
    is_dated |= all(map(_PACKED_MONTH.fullmatch, numbers))
    if is_dated and names_time(column.name, language):
        return False
    if leading and names_time(column.name, language, whole=True) and _are_years(column):
        return False  # as 2019.03 is under "Period"
    return True if not leading and is_period(column.header, language) else None


def _are_years(column: Column) -> bool:
    """Whether numbers are years, or begin as dates do. Zero stands for none."""
    return {is_year(text[:4]) for text in column.numbers if text != "0"} == {True}


def _has_amounts(columns: Sequence[Column], at: int, leading: bool, language: Language) -> bool:
    """Whether numbers are figures with no need to ask the classifier.

    They are, under a period. Where nothing says that they are codes, so are numbers with decimals,
    and small numbers that are too few to show how they behave.
    """
    column = columns[at]
    if at and columns[at - 1].is_text and is_period(column.header, language):
        return not language.has("columns.row", name_words(column.above))
    if language.pattern(_NAMES_KEY).search(column.name):
        return False
    if leading and (not at or any(each.is_text for each in columns[at + 1 :])):
        return False
    are_few = len(column.texts) <= _FEW and all(map(_SMALL.fullmatch, column.numbers))
    is_named = bool(column.name) and not names_time(column.name, language)
    return column.fractional >= _SOME or (are_few and is_named)


def figure_columns(
    headers: Sequence[str], sample: Sequence[Sequence[str]], language: Language = ANY
) -> list[int]:
    """Return the columns of figures among records, given texts of each that are not empty."""
    odds = figure_odds(list(map(Column, headers, sample)), language)
    if len(odds) > 1 and _SECOND_CHANCE < odds[-1] == max(odds) <= 0:
        return [len(odds) - 1]
    return [at for at, each in enumerate(odds) if each > 0]


def holds_figures(header: str, texts: Sequence[str], language: Language = ANY) -> bool:
    """Judge a column by itself, as if it stood last, beside one of names."""
    columns = [Column("", ["name"]), Column(header, texts)]
    return figure_odds(columns, language)[1] > 0
