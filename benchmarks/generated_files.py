"""Statistical files made from a seed, in five shapes, each with the figures that it holds."""

from __future__ import annotations

import csv
import io
import random
import zipfile
from collections.abc import Callable
from typing import NamedTuple
from xml.sax.saxutils import escape

from generated_site import words

EDITIONS = 3  # files in a run of editions; every other group of so many files is one
LONG_EVERY = 50  # one group in so many goes back over a century
# With the totals that they move, this revises one figure in a hundred.
REVISED_FILES, REVISED_FIGURES = 0.2, 0.03
MEASURES = """Hospital admissions, Registered births, Dwellings completed, Road accidents,
    Pupils enrolled, Job vacancies, Business closures, Library visits, Recorded burglaries,
    Overnight stays, Farm holdings, Cars registered, Court cases, Apprenticeships begun"""
REGIONS = {
    "State": """Alabama, Alaska, Arizona, California, Colorado, Delaware, Florida, Idaho, Illinois,
        Indiana, Iowa, Kansas, Kentucky, Maine, Michigan, Nevada, Ohio, Oregon, Texas, Utah""",
    "Country": """Austria, Belgium, Bulgaria, Croatia, Denmark, Estonia, Finland, France, Germany,
        Greece, Hungary, Ireland, Italy, Latvia, Malta, Poland, Portugal, Romania, Spain, Sweden""",
    "District": """Northern Hills, Harbour, Old Town, Lakeside, Eastern Plain, Riverside, Moorland,
        Upper Valley, Lower Valley, Coast, Forest, Market Town, Islands, Marsh, Downs""",
}
SEXES = ("Men", "Women")
_XML = "http://schemas.openxmlformats.org"
_RELATIONS = f"{_XML}/officeDocument/2006/relationships"
_SHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"


class Figure(NamedTuple):
    """What a cell says."""

    value: int
    year: int


Rows = list[list[str | Figure]]


class Subject:
    """What one file is about, and its figures before or after the revision."""

    def __init__(self, number: int, seed: int, revised: bool) -> None:
        group, edition = divmod(number, EDITIONS)
        self._name = f"{seed} {group}" if group % 2 else f"{seed} {group} {edition}"
        self.follows_an_edition = bool(group % 2 and edition)
        chance = random.Random(self._name)
        self.heading = chance.choice(list(REGIONS))
        regions = _listed(REGIONS[self.heading])
        self.regions = sorted(chance.sample(regions, chance.randint(6, len(regions))))
        self.survey = f"{words(chance, 2).title()} Survey"
        self.measure = chance.choice(_listed(MEASURES))
        length = 120 if group % LONG_EVERY == LONG_EVERY - 1 else chance.randint(4, 12)
        self.years = range(2022 - length, 2022 + edition)
        self.title = f"{self.measure} by {self.heading.lower()}, {self.survey}"
        self.title += f", {self.years[0]} to {self.years[-1]}"
        revising = random.Random(f"{seed} revising {number}")
        share = REVISED_FIGURES if revised and revising.random() < REVISED_FILES else 0
        self._values = {}
        for region in self.regions:
            for sex in ("", *SEXES):
                series = random.Random(f"{self._name} {region} {sex}")
                level = series.randint(3000, 90_000)
                for year in self.years:  # an edition repeats the years of the one before
                    value = round(level * series.uniform(0.9, 1.1))
                    value += revising.randint(1, 99) if revising.random() < share else 0
                    self._values[region, sex, year] = value

    def at(self, region: str, year: int, sex: str = "") -> Figure:
        regions = self.regions if region == "Total" else [region]
        return Figure(sum(self._values[each, sex, year] for each in regions), year)

    def framed(self, rows: Rows) -> Rows:
        notes = [f"Source: {self.survey}.", "Note: Figures may be revised in a later release."]
        return [[self.title], ["Unit: number"], [], *rows, [], *([note] for note in notes)]


def _listed(text: str) -> list[str]:
    return [each.strip() for each in text.split(",")]


def _years_across(of: Subject, sex: str = "") -> Rows:
    body: Rows = [[r, *(of.at(r, year, sex) for year in of.years)] for r in (*of.regions, "Total")]
    return of.framed([[of.heading, *map(str, of.years)], *body])


def _years_down(of: Subject) -> Rows:
    regions = ["Total", *of.regions]
    body: Rows = [[str(year), *(of.at(r, year) for r in regions)] for year in of.years]
    return of.framed([["Year", *regions], *body])


def _two_header_rows(of: Subject) -> Rows:
    columns = [(year, sex) for year in of.years for sex in SEXES]
    top = [str(year) if sex == SEXES[0] else "" for year, sex in columns]
    body: Rows = [[r, *(of.at(r, *column) for column in columns)] for r in (*of.regions, "Total")]
    return of.framed([[of.heading, *top], ["", *(sex for _, sex in columns)], *body])


def _long(of: Subject) -> Rows:
    keys = [(region, year, sex) for region in of.regions for year in of.years for sex in SEXES]
    body: Rows = [[r, str(year), sex, of.at(r, year, sex)] for r, year, sex in keys]
    return [[of.heading, "Year", "Sex", of.measure], *body]


# Each gives the rows by the name of their sheet. A CSV has one, with no name.
SHAPES: list[tuple[str, Callable[[Subject], dict[str | None, Rows]]]] = [
    ("csv", lambda of: {None: _years_across(of)}),
    ("xlsx", lambda of: {"Table 1": _two_header_rows(of)}),
    ("csv", lambda of: {None: _long(of)}),
    ("xlsx", lambda of: {sex: _years_across(of, sex) for sex in SEXES}),
    ("xlsx", lambda of: {"Data": _years_down(of)}),
]


def suffix_of(number: int) -> str:
    return SHAPES[number // EDITIONS % len(SHAPES)][0]


class File:
    """A file's bytes, and the truth about them."""

    def __init__(self, number: int, seed: int, revised: bool) -> None:
        self._suffix, shape = SHAPES[number // EDITIONS % len(SHAPES)]
        self.subject = Subject(number, seed, revised)
        self.sheets = shape(self.subject)

    def figures(self) -> dict[tuple[str | None, str], Figure]:
        """Return each figure by its sheet and cell."""
        return {
            (sheet, _a1(x, y)): cell
            for sheet, rows in self.sheets.items()
            for y, row in enumerate(rows)
            for x, cell in enumerate(row)
            if isinstance(cell, Figure)
        }

    def body(self) -> bytes:
        if self._suffix == "xlsx":
            return _workbook(self.sheets)
        out = io.StringIO()
        for row in self.sheets[None]:
            csv.writer(out).writerow(c.value if isinstance(c, Figure) else c for c in row)
        return out.getvalue().encode()


def _a1(x: int, y: int) -> str:
    first, last = divmod(x, 26)
    return f"{chr(64 + first) if first else ''}{chr(65 + last)}{y + 1}"


def _cell(x: int, y: int, cell: str | Figure) -> str:
    if isinstance(cell, Figure):
        return f'<c r="{_a1(x, y)}"><v>{cell.value}</v></c>'
    return f'<c r="{_a1(x, y)}" t="inlineStr"><is><t>{escape(cell)}</t></is></c>' if cell else ""


def _relationships(kind: str, targets: list[str]) -> str:
    listed = "".join(
        f'<Relationship Id="r{n}" Type="{_RELATIONS}/{kind}" Target="{target}"/>'
        for n, target in enumerate(targets, 1)
    )
    return f'<Relationships xmlns="{_XML}/package/2006/relationships">{listed}</Relationships>'


def _workbook(sheets: dict[str | None, Rows]) -> bytes:
    """Write XLSX with no date in it, so that the same figures give the same bytes."""
    main = f'xmlns="{_XML}/spreadsheetml/2006/main" xmlns:r="{_RELATIONS}"'
    paths = [f"worksheets/sheet{n + 1}.xml" for n in range(len(sheets))]
    listed = "".join(
        f'<sheet name="{name}" sheetId="{n}" r:id="r{n}"/>' for n, name in enumerate(sheets, 1)
    )
    kinds = {"workbook.xml": "sheet.main"} | dict.fromkeys(paths, "worksheet")
    types = "".join(
        f'<Override PartName="/xl/{path}" ContentType="{_SHEET_TYPE}.{kind}+xml"/>'
        for path, kind in kinds.items()
    )
    members = {
        "[Content_Types].xml": f'<Types xmlns="{_XML}/package/2006/content-types">{types}</Types>',
        "_rels/.rels": _relationships("officeDocument", ["xl/workbook.xml"]),
        "xl/_rels/workbook.xml.rels": _relationships("worksheet", paths),
        "xl/workbook.xml": f"<workbook {main}><sheets>{listed}</sheets></workbook>",
    }
    for path, rows in zip(paths, sheets.values(), strict=True):
        data = "".join(
            f'<row r="{y + 1}">{"".join(_cell(x, y, cell) for x, cell in enumerate(row))}</row>'
            for y, row in enumerate(rows)
        )
        members[f"xl/{path}"] = f"<worksheet {main}><sheetData>{data}</sheetData></worksheet>"
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, text in members.items():
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)
    return out.getvalue()
