"""Time filtered queries over 20 million figures, beside DuckDB on one tidy Parquet file.

    python benchmarks/sql_speed.py FOLDER [--figures N]   builds FOLDER unless it exists
    python benchmarks/sql_speed.py FOLDER --parts 100000  times the start-up with that many parts

Half of the figures are in cross tables, a quarter in long flat tables and a quarter in wide ones.
A third of the flat tables have three coded columns, each with its dictionary. The tidy file,
FOLDER.parquet, has a row for each figure, a column for each dimension and for the area's id and
name, and labels in place, but no cells and no notes.
"""

from __future__ import annotations

import argparse
import random
import time
from collections.abc import Callable, Iterator
from functools import reduce
from itertools import product
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from dictionaries_warehouse import fill, small_table

from warehouse_crawler.analysis.dictionaries import link
from warehouse_crawler.core import arrays
from warehouse_crawler.core.relations import AREA, DIMENSIONS, Extracted, Measure, Relation
from warehouse_crawler.formats.ranges import column_letters
from warehouse_crawler.store.queries import Queries
from warehouse_crawler.store.warehouse import Warehouse

SITE = "https://statistics.example"
SUBJECTS = [
    "Unemployment", "Employment", "Births", "Deaths", "Marriages", "Exports", "Imports",
    "Wages", "Rents", "House prices", "Hospital stays", "School enrolment", "Road accidents",
    "Burglaries", "Electricity use", "Household waste", "Tourist nights", "Business failures",
    "Wheat harvest", "Fish landings", "Pensions", "Child poverty", "Rail passengers",
    "Building permits", "Net migration", "Carbon emissions", "Tax revenue", "Public debt",
    "Library loans", "Vaccinations", "Apprenticeships", "Broadband lines", "Water use",
    "Retail sales",
]  # fmt: skip
MEASURES = [
    "Number", "Rate", "Share", "Annual change", "Median", "Mean", "Index", "Per head",
    "Lowest decile", "Trend",
]  # fmt: skip
GROUPS = {
    "sex": ["Men", "Women", "Both sexes"],
    "age": [f"Aged {age} to {age + 4}" for age in range(0, 90, 5)],
    "sector": [
        "Farming",
        "Mining",
        "Manufacturing",
        "Construction",
        "Trade",
        "Transport",
        "Finance",
        "Health",
    ],
    "education": ["No diploma", "Lower secondary", "Upper secondary", "Bachelor", "Master"],
    "tenure": ["Owners", "Private tenants", "Social tenants", "Rent free"],
    "household": ["Single people", "Couples", "Couples with children", "Lone parents"],
}
_STARTS = [
    "Al", "Bar", "Cor", "Dun", "El", "Fal", "Gren", "Hol", "Ister", "Jar", "Kel", "Lom", "Mar",
    "Nor", "Os", "Pen", "Ros", "Sel", "Tor", "Wen",
]  # fmt: skip
_MIDDLES = ["", "a", "en", "ing", "is", "o", "er", "ley", "an", "wy"]
_ENDS = [
    "ford", "by", "wick", "mouth", "dale", "stead", "holm", "field", "bridge", "haven", "mere",
    "ton", "burg", "vale", "moor",
]  # fmt: skip
PLACES = ["".join(each) for each in product(_STARTS, _MIDDLES, _ENDS)]
UNITS = ["%", "persons", "euros", "tonnes", "thousands", None]
IN_2019, SINCE_2015 = "period_start = '2019-01-01'", "period_start >= '2015-01-01'"
LISTED, SUMMED = "select period, value from figures", "select count(*), avg(value) from figures"
# The aim is three times the tidy file for each of these.
AIMED = {
    "area.name and period": f"{LISTED} where area.name = 'Marford' and {SINCE_2015}",
    "area.id and period": f"{SUMMED} where area.id = 'XX/marford' and {IN_2019}",
    "dimension and period": f"{SUMMED} where dimensions['sex'] = 'Women' and {IN_2019}",
    "area, dimension and period": (
        f"{LISTED} where area.name = 'Marford' and dimensions['sex'] = 'Women' and {SINCE_2015}"
    ),
}
OTHERS = {
    "select *, by area and period": (
        f"select * from figures where area.name = 'Marford' and {IN_2019}"
    ),
    "period": "select count(*), avg(value) from figures where period = '2019'",
    "value": "select id, value, period from figures where value > 999990",
    "label": "select count(*), sum(value) from figures where list_contains(labels, 'Marford')",
    "URL": "select count(*), sum(value) from figures where source.url like '%/rents/%'",
    "select *, by value": "select * from figures where value > 999990",
    "select *, by period and label": (
        "select * from figures where period = '2019' and list_contains(labels, 'Marford')"
    ),
    "select *, by URL": f"select * from figures where source.url = '{SITE}/births/table-2.xlsx'",
    "select *, first 100": "select * from figures limit 100",
}
TIDY_NAMES = {"area.id": "area_id", "area.name": "area_name"}
TIDY_NAMES |= {f"dimensions['{name}']": name for name in GROUPS}
TIDY = f"""
    select id, value, labels, unit, period, period_start, title, {{url: source.url}} as source,
        {", ".join(f"{ours} as {theirs}" for ours, theirs in TIDY_NAMES.items())}
    from figures"""


class Maker:
    def __init__(self) -> None:
        self.chance, self.numbers = random.Random(0), np.random.default_rng(0)

    def about(self, number: int) -> tuple[str, str, dict]:
        subject = SUBJECTS[number % len(SUBJECTS)]
        group = self.chance.choice(list(GROUPS))
        title = f"{subject} by {group} and district, region of {self.chance.choice(PLACES)}"
        notes = (
            {"kind": "title", "text": title, "place": "A1"},
            {"kind": "source", "text": f"Source: survey of {subject.lower()}", "place": "A2"},
        )
        folder = f"{SITE}/{subject.lower().replace(' ', '-')}"
        return folder, group, {"title": title, "notes": notes}

    def values(self, count: int) -> pa.Array:
        return pa.array(self.numbers.integers(0, 10_000_000, count) / 10)

    def grid(self, count: int, *axes: list[str]) -> list[pa.Array]:
        at = np.unravel_index(np.arange(count), [len(axis) for axis in axes])
        return [pa.array(axis).take(each) for axis, each in zip(axes, at, strict=True)]

    def years(self) -> list[str]:
        first = self.chance.randrange(1990, 2016)
        return [str(year) for year in range(first, first + 10)]

    def cross(self, number: int, count: int = 4000) -> tuple[str, list[Extracted]]:
        folder, group, about = self.about(number)
        places = self.chance.sample(PLACES, count // (10 * len(GROUPS[group])) + 1)
        place, kind, year = self.grid(count, places, GROUPS[group], self.years())
        values, lines = self.values(count), pa.array(np.arange(count) // 10 + 4).cast(pa.string())
        letters = pa.array(list("BCDEFGHIJK")).take(np.arange(count) % 10)
        named = (("A", lines), (letters, "3"), (letters, lines))
        unplaced = np.zeros(count, bool)
        cells = [arrays.cell_places(pc.binary_join_element_wise(*e, ""), unplaced) for e in named]
        path = pc.binary_join_element_wise(place, kind, " / ")
        batch = {
            "values": arrays.zipped([path, year, values.cast(pa.string())]),
            "place": cells[2],
            "places": arrays.zipped(cells),
            "numbers": arrays.zipped([values]),
            "labels": arrays.zipped([place, kind, year]),
            "unit": pa.array([self.chance.choice(UNITS)] * count, pa.string()),
            "dimensions": pa.MapArray.from_arrays(
                np.arange(count + 1, dtype=np.int32), pa.repeat(group, count), kind, DIMENSIONS
            ),
            **_where_and_when(place, year),
        }
        fields, name = ("District", "column", "value"), f"table-{number}"
        relation = Relation(name, "cross", fields, sheet="Data", measures=(Measure(2),), **about)
        return f"{folder}/{name}.xlsx", [Extracted(relation, [arrays.batch(batch)])]

    def flat(self, number: int, width: int, figures: int = 5000) -> tuple[str, list[Extracted]]:
        folder, group, about = self.about(number)
        count, coded = figures // width, number % 3 == 0
        axes = {"district": PLACES, group: GROUPS[group], "household": GROUPS["household"][:2]}
        axes = {
            k: list(map(_code, [k] * len(v), range(len(v)))) if coded else v
            for k, v in axes.items()
        }
        axes["district"] = self.chance.sample(axes["district"], count // 20 + 1)
        labels = self.grid(count, *axes.values(), self.years())
        values = [self.values(count) for _ in range(width)]
        batch = {
            "values": arrays.zipped([*labels, *(each.cast(pa.string()) for each in values)]),
            "row": pa.array(np.arange(2, count + 2)),
            "numbers": arrays.zipped(values),
            **_where_and_when(labels[0], labels[-1]),
        }
        fields, name = (*axes, "year", *MEASURES[:width]), f"series-{number}"
        relation = Relation(
            name,
            "flat",
            fields,
            columns=tuple(map(column_letters, range(len(fields)))),
            label_fields=tuple(range(len(labels))),
            dimension_fields={name: at for at, name in enumerate(axes) if name != "district"},
            measures=tuple(
                Measure(at, (fields[at],), self.chance.choice(UNITS))
                for at in range(len(labels), len(fields))
            ),
            **about,
        )
        return f"{folder}/{name}.csv", [Extracted(relation, [arrays.batch(batch)])]


def _where_and_when(places: pa.Array, years: pa.Array) -> dict[str, pa.Array]:
    ids = pc.binary_join_element_wise("XX", pc.utf8_lower(places), "/")
    area = [ids, places, pa.repeat("district", len(places))]
    return {
        "area": pa.StructArray.from_arrays(area, fields=list(AREA)),
        "period": years,
        "period_start": pc.binary_join_element_wise(years, "01-01", "-"),
        "period_end": pc.binary_join_element_wise(years, "12-31", "-"),
    }


def _code(dimension: str, number: int) -> str:
    return f"{dimension[:2].upper()}{number:02}"


def files(figures: int) -> Iterator[tuple[str, list[Extracted]]]:
    for name, labels in {"district": PLACES, **GROUPS}.items():
        rows = [(_code(name, number), label) for number, label in enumerate(labels)]
        yield f"{SITE}/codes/{name}.csv", [small_table(name, ("code", "label"), rows)]
    maker = Maker()
    for number in range(figures // 40_000):  # mixed, as a crawl would meet them
        yield from (maker.cross(5 * number + each) for each in range(5))
        yield from (maker.flat(4 * number + at, width) for at, width in enumerate((1, 1, 10, 10)))


def timed(job: Callable[[], object], repeats: int = 3) -> tuple[float, float, object]:
    """Return the least time on the clock and on the processors, and the job's result."""
    walls, cpus = [], []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        result = job()
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
        if cpus[-1] > 1:
            break
    return min(walls), min(cpus), result


def write_tidy(queries: Queries, path: Path) -> None:
    """Let DuckDB write the file, with its own row groups, dictionaries and Bloom filters."""
    batches = queries.batches(TIDY)
    figures = pa.RecordBatchReader.from_batches(next(batches).schema, batches)
    duckdb.from_arrow(figures).write_parquet(str(path), compression="zstd")


def compare(warehouse: Warehouse, asked: dict[str, str]) -> None:
    tidy = warehouse.folder.with_name(f"{warehouse.folder.name}.parquet")
    with Queries(warehouse) as queries:
        if not tidy.exists():
            write_tidy(queries, tidy)
        peer = duckdb.connect()
        peer.read_parquet(str(tidy)).create_view("figures")
        print(f"{'filter':32}{'rows':>7}{'clock':>8}{'CPU':>8}{'tidy file, CPU':>17}{'ratio':>7}")
        for name, sql in asked.items():
            flat = reduce(lambda text, names: text.replace(*names), TIDY_NAMES.items(), sql)
            wall, cpu, ours = timed(lambda sql=sql: pa.Table.from_batches(queries.batches(sql)))
            _, theirs, same = timed(lambda sql=flat: peer.sql(sql).to_arrow_table())
            assert len(ours) == len(same)
            assert not sql.startswith(SUMMED) or ours[0].equals(same[0])
            print(
                f"{name:32}{len(ours):7}{wall:7.2f}s{cpu:7.2f}s{theirs:16.2f}s{cpu / theirs:7.1f}",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--figures", type=int, default=20_000_000)
    parser.add_argument("--parts", type=int)
    parser.add_argument("--all", action="store_true", help="filter by label, value and URL too")
    args = parser.parse_args()
    if not args.folder.exists():
        maker = Maker()
        small = (maker.cross(number, 20) for number in range(args.parts or 0))
        fill(args.folder, small if args.parts else files(args.figures))
    with Warehouse(args.folder) as warehouse:
        print(f"linking: {timed(lambda: link(warehouse), 1)[1]:.2f} s of CPU")

        def start() -> object:
            with Queries(warehouse) as queries:
                return list(queries.records("select id, labels from figures limit 1"))

        wall, cpu, _ = timed(start)
        print(f"start-up and a first figure: {wall:.2f} s, {cpu:.2f} s of CPU")
        if not args.parts:
            compare(warehouse, AIMED | OTHERS if args.all else AIMED)


if __name__ == "__main__":
    main()
