import openpyxl
import pytest

from tests.revisions.test_pairing import NEW, OLD
from warehouse_crawler.analysis.revisions import compare_files

# The same layout, and values within a few per cent.
SIBLING = """Region,2020,2021,2022
North,10398,10702,11120
South,20644,21410,21877
East,5290,5501,5640
West,7811,7960,8033
"""


def workbook(path, **sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, text in sheets.items():
        sheet = book.create_sheet(name)
        for line in text.splitlines():
            sheet.append([int(cell) if cell.isdigit() else cell for cell in line.split(",")])
    book.save(path)
    return path


def differences(old, new):
    with compare_files(str(old), str(new), print) as compared:
        return [
            tuple(change[side] and change[side]["value"] for side in ("old", "new"))
            for change in compared.changes()
        ]


@pytest.mark.parametrize(
    "sheets",
    [
        {"Women": SIBLING, "Men": NEW},
        {"Females": SIBLING, "Males": NEW},
        {"T1": SIBLING, "T2": NEW},
        {"Men": SIBLING, "Women": NEW},
        {"Notes": "About these tables", "Sheet2": NEW, "Sheet3": SIBLING},
    ],
    ids=" ".join,
)
def test_sheets_are_renamed_and_reordered(tmp_path, sheets):
    old = workbook(tmp_path / "a.xlsx", Men=OLD, Women=SIBLING)
    assert differences(old, workbook(tmp_path / "b.xlsx", **sheets)) == [(21902, 21950)]


@pytest.mark.parametrize("names", [("Men", "Women"), ("Table 1", "Table 1"), ("T1", "T2")])
def test_a_sheet_that_gives_way_to_its_sibling_is_not_revised(tmp_path, names):
    other = "Port,2020,2021\nAvel,431,502\nIssel,977,1013\n"
    titled = "Jobs of men\n\n" + OLD, "Jobs of women\n\n" + SIBLING
    old, new = (
        workbook(tmp_path / file, **{name: text}, Ports=other)
        for file, name, text in zip(("a.xlsx", "b.xlsx"), names, titled, strict=True)
    )
    found = differences(old, new)
    assert len(found) == 24 and not any(map(all, found))


def test_a_workbook_against_a_csv_of_one_sheet(tmp_path):
    book, csv = workbook(tmp_path / "a.xlsx", Women=SIBLING, Men=OLD), tmp_path / "b.csv"
    csv.write_text(NEW)
    assert differences(f"{book}#sheet=Men", csv) == [(21902, 21950)]
    first, *others = differences(csv, book)
    assert first == (21950, 21902) and [old for old, _ in others] == [None] * 12
