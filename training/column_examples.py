"""Generated tables whose columns are known to be labels or figures."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate, cycle, islice
from random import Random

from warehouse_crawler.tables.structure.column_traits import Column

Made = tuple[list[str], list[str]]  # telling headers for a column, and its texts

SHORT = 5  # rows
UNKNOWN = ["xq", "xq", "xq", "xq zv", "xq zv wk2 pf", ""]
CODE = ["code", "xq id", "xq code", "xq number", "county", "county xq", "type"]
# Of figures. Some have a word that is more usual over labels.
AMOUNT = [
    *["value", "total", "number of xq", "xq rate", "%", "total xq zv pf", "2019", "Jan 2020"] * 4,
    *["tonnes", "xq per day", "xq last year", "xq in the county", "xq county", "xq number"] * 2,
    *["number of xq codes", "no", "average age", "poverty line", "xq month"],
]


def _keyed(members: list, rows: int, chance: Random) -> list:
    """Members as a key has them: in runs, in a cycle, or as they come."""
    if len(members) >= rows:
        return members[:rows]
    if chance.random() < 0.2:
        return chance.choices(members, k=rows)
    run = chance.choice([1, 1, 2, 3, -(-rows // len(members))])
    return list(islice(cycle(each for each in members for _ in range(run)), rows))


def _codes(rows: int, chance: Random) -> Made:
    width = chance.choice([2, 3, 4, 4, 5, 5, 6, 6, 7, 8, 9, 11])
    count = chance.choice([rows, rows, max(2, rows // chance.randint(2, 12))])
    low = 10 ** (width - 1) // chance.choice([1, 1, 1, 10])
    if chance.random() < 0.5:
        values = [chance.randrange(low, 10**width) for _ in range(count)]
        values = sorted(values) if chance.random() < 0.6 else values
    else:
        steps = chance.choice([[1, 1, 1, 2, 7], [2, 2, 2, 4], [1, 1, 10, 100], [10, 10, 20, 100]])
        start = chance.randrange(low, 6 * 10 ** (width - 1))
        values = list(accumulate(chance.choices(steps, k=count), initial=start))[1:]
    form = chance.choice(["{}"] * 8 + [f"{{:0{width}}}"] * 4 + [f"{{:0{width + 1}}}", "{}.0"])
    texts = [form.format(each) for each in values]
    if chance.random() < 0.08:
        letters = chance.choice([["A", "", ""], ["E", "b"]])
        texts = [text + chance.choice(letters) for text in texts]
    return CODE, _keyed(texts, rows, chance)


def _lines(rows: int, chance: Random) -> Made:
    start = chance.choice([1, 1, 1, 1, 0, chance.randint(2, 300)])
    steps = chance.choice([[1], [1], [1], [1] * 9 + [2, 0], [1] * 6 + [3], [chance.randint(2, 50)]])
    values = accumulate(chance.choices(steps, k=rows - 1), initial=start)
    form = chance.choice(["{}"] * 8 + ["{}.", "({})"])
    texts = [form.format(each) for each in values]
    if chance.random() < 0.15:  # ranks, in a table that is sorted by name
        return ["rank", "xq rank"], chance.sample(texts, rows)
    return ["no", "line", "rank", "xq rank", "id", "xq no"], texts


def _outline(rows: int, chance: Random) -> Made:
    texts = (
        f"{head}.{part}" if part else str(head)
        for head in range(1, rows + 1)
        for part in range(chance.randint(2, 6))
    )
    return ["no", "code", "item"], list(islice(texts, rows))


def _years(rows: int, chance: Random) -> Made:
    count = min(chance.choice([rows, rows, 1, 2, 5, 12]), 120)
    step, last = chance.choice([1, 1, 1, 1, 5, 10]) if count < 12 else 1, chance.randint(1995, 2030)
    years = [last - step * at for at in range(count)][:: chance.choice([-1, -1, -1, 1])]
    ends = chance.choice([[""]] * 8 + [["", "", "", "*", " p"], [".0"]])
    texts = [f"{year}{chance.choice(ends)}" for year in years]
    if chance.random() < 0.15:
        texts = [f"{year}{month:02}" for year in years for month in range(1, 13)]
    return ["year", "year", "period", "xq year"], _keyed(texts, rows, chance)


def _parts_of_years(rows: int, chance: Random) -> Made:
    name, count = chance.choice([("month", 12)] * 3 + [("quarter", 4), ("week", 52), ("day", 31)])
    start = chance.choice([0, 0, chance.randrange(count)])
    texts = [str((start + at) % count + 1) for at in range(count)]
    return [name, name, f"xq {name}"], _keyed(texts, rows, chance)


def _classes(rows: int, chance: Random) -> Made:
    count = min(chance.choice([1, 2, 2, 3, 5, 10, 18, 100]), rows)
    start, step = chance.choice([(1, 1)] * 5 + [(0, 1), (0, 1), (15, 1), (0, 5), (10, 10)])
    texts = [str(start + step * at) for at in range(count)]
    if count > 2 and chance.random() < 0.3:
        texts[-1] = chance.choice(["99", "Total", f"{texts[-1]} and over"])
    return ["age", "sex", "type", "xq type", "xq code"], _keyed(texts, rows, chance)


def _names(keys: list[str]) -> Column:
    return Column("xq", [f"name of {key}" for key in keys])


def _figures(rows: int, size: float, chance: Random) -> list[str]:
    kind = chance.choice(["spread"] * 6 + ["series"] * 3 + ["few"] * 2 + ["same", "near 2000"])
    if rows <= SHORT and chance.random() < 0.25:  # so few figures may count up by chance
        start, step = chance.choice([1, 1, 10, round(size)]), chance.choice([1, 1, 2, 10])
        return [str(start + step * at) for at in range(rows)]
    if kind == "series":
        drift, noise = chance.gauss(0.01, 0.02), chance.choice([0.005, 0.03, 0.1])
        values = [size := size * abs(1 + chance.gauss(drift, noise)) for _ in range(min(rows, 90))]
        values = list(islice(cycle(values), rows))
    elif kind == "few":
        mean = chance.choice([0.15, 0.3, 0.6, 1, 3, 8])
        values = [chance.expovariate(1 / mean) for _ in range(rows)]
    elif kind == "same":
        values = [chance.choice([0, 0, 100, 100, size])] * rows
    elif kind == "near 2000":
        noise = chance.choice([25, 60, 200])
        values = [chance.gauss(1990, noise) for _ in range(rows)]
    else:
        spread = chance.choice([0.15, 0.5, 1, 1, 2, 2])
        values = [size * chance.lognormvariate(0, spread) for _ in range(rows)]
        if chance.random() < 0.15:
            values.sort(reverse=chance.random() < 0.8)
        elif chance.random() < 0.1:  # a population, say, that is given again in several rows
            values = _keyed(values[: max(4, rows // chance.randint(2, 5))], rows, chance)
    whole = kind in ("few", "near 2000")
    form = chance.choice(["{:.0f}"] * 7 + ["{:,.0f}", "{:.1f}", "{:.2f}", "{:.3g}", "{:.1f}%"])
    signs = [1, -1] if chance.random() < 0.07 else [1]
    texts = [("{:.0f}" if whole else form).format(v * chance.choice(signs)) for v in values]
    if chance.random() < 0.2:
        mark, share = chance.choice(["..", "-", "0", "secret", "12 p"]), chance.random() * 0.6
        texts[1:] = [mark if chance.random() < share else text for text in texts[1:]]
    return texts


def _labels(rows: int, chance: Random, kinds: list) -> list[Column]:
    headers, texts = chance.choice(kinds)(rows, chance)
    header, above = chance.choice(headers if chance.random() < 0.6 else UNKNOWN), ""
    if chance.random() < 0.05:
        header, above = chance.choice([*UNKNOWN, "2019"]), chance.choice(headers[:3])
    column = Column(header, texts, above)
    if headers is CODE and chance.random() < 0.55:
        return [column, _names(texts)][:: chance.choice([1, 1, 1, -1])]
    return [column]


def tables(wanted: int, chance: Random) -> Iterator[list[tuple[Column, bool]]]:
    """Yield tables as their columns, each with whether it holds figures."""
    kinds = [_codes] * 6 + [_lines, _years, _classes] * 3 + [_parts_of_years] * 2 + [_outline]
    for _ in range(wanted):
        rows = chance.choice([2, 3, 4, 5, 6, 8, 12, 16, 20, 30, 50, 80, 150, 400])
        count = chance.choice([0, 0, 1, 1, 1, 2, 3] + [0] * 6 * (rows <= SHORT))
        stub = [_labels(rows, chance, kinds) for _ in range(count)]
        for _ in range(chance.choice([0, 1, 1, 2] if stub else [0] + [1] * 8 + [2])):
            stub.append([_names(_codes(rows, chance)[1])])
        chance.shuffle(stub)
        table = [(column, False) for each in stub for column in each]
        size = 10 ** chance.uniform(0.5, 6)
        for left in reversed(range(chance.choice([1, 1, 2, 3, 5, 7]))):
            size = size if chance.random() < 0.6 else 10 ** chance.uniform(0.5, 6)
            header = chance.choice(AMOUNT if chance.random() < 0.5 else UNKNOWN)
            above = chance.choice([""] * 4 + AMOUNT[:6] + UNKNOWN[:2])
            table.append((Column(header, _figures(rows, size, chance), above), True))
            if (draw := chance.random()) < (0.02 if left else 0.12):
                later = _labels(rows, chance, [_lines, _lines, _years, _codes, _parts_of_years])
                table += [(column, False) for column in later]
            elif draw > 0.94:
                table.append((_names(_codes(rows, chance)[1]), False))
        if chance.random() < 0.06:  # figures first, and names after them
            first = Column(chance.choice(AMOUNT + UNKNOWN * 9), _figures(rows, size, chance))
            if len(set(map(len, first.texts))) > 1:
                table[:0] = [(first, True), (_names(_codes(rows, chance)[1]), False)]
        yield table
