"""Other things that stand in columns give no table."""

import pytest

from tests.pdf.printing import PROSE, Printer, grids, problems


def columns_of_prose(page):
    for x in (40, 220, 400):
        page.prose(x, 60, 160, 40)


def justified_prose(page):
    words = (PROSE * 3).split()
    for at in range(20):
        line = words[4 * at : 4 * at + 4]
        widths = [page.canvas.stringWidth(word, "Helvetica", 10) for word in line]
        for n, word in enumerate(line):
            page.text(60 + sum(widths[:n]) + n * (135 - sum(widths)) / 3, 100 + 12 * at, word)


def lists(page):
    for top, marks in ((100, ["•"] * 4), (200, ["1.", "2.", "3.", "4."]), (300, "1234")):
        for at, mark in enumerate(marks):
            page.text(60, top + 14 * at, mark)
            page.text(100, top + 14 * at, f"Check the lights of berth {at + 3}")


def contents(page):
    for at, title in enumerate(["Summary", "Passengers", "Freight", "Method", "Sources"]):
        page.text(60, 100 + 16 * at, f"{at + 1}")
        page.text(90, 100 + 16 * at, title + " " + "." * 60)
        page.text(400, 100 + 16 * at, str(3 + 4 * at), "right")


def index(page):
    page.bold(60, 80, "Subject Index")
    for at, (word, number) in enumerate([("Berths", 9), ("Dues", 2), ("Lights", 14), ("Tides", 5)]):
        page.text(60, 100 + 14 * at, word + " ." * 30)
        page.text(300, 100 + 14 * at, str(number), "right")


def column_chart(page):
    for at in range(6):
        page.text(80, 103 + 30 * at, str(50 - 10 * at), "right")
        page.text(410, 103 + 30 * at, f"{25 - 5 * at}%")
        page.line(85, 100 + 30 * at, 400, 100 + 30 * at)
    for at, value in enumerate([12, 31, 44, 27, 38]):
        page.fill(100 + 60 * at, 250 - 3 * value, 30, 3 * value, 0.5)
        page.text(115 + 60 * at, 246 - 3 * value, str(value), "centre")
        page.text(115 + 60 * at, 264, str(2020 + at), "centre")


def bar_chart(page):
    for at, value in enumerate([44, 38, 31, 27, 12, 9]):
        page.text(140, 110 + 20 * at, f"Quay {'ABCDEF'[at]}", "right")
        page.fill(150, 100 + 20 * at, 5 * value, 14, 0.5)
        page.text(155 + 5 * value, 110 + 20 * at, str(value))


def stacked_bars(page):
    for at, shares in enumerate(
        [(20, 50, 30), (35, 25, 40), (48, 37, 15), (27, 31, 42), (60, 22, 18)]
    ):
        page.text(140, 110 + 20 * at, f"Quay {'ABCDE'[at]}", "right")
        for n, share in enumerate(shares):
            left = 150 + 3 * sum(shares[:n])
            page.fill(left, 100 + 20 * at, 3 * share, 14, 0.5 + 0.15 * n)
            page.text(left + 1.5 * share, 110 + 20 * at, str(share), "centre")


def boxed_prose(page):
    page.canvas.rect(50, page.height - 220, 490, 140)
    page.line(50, 104, 540, 104)
    page.bold(60, 96, "Box 1. The new timetable")
    page.prose(60, 120, 470, 8)


@pytest.mark.parametrize(
    "draw",
    [
        columns_of_prose,
        justified_prose,
        lists,
        contents,
        index,
        column_chart,
        bar_chart,
        stacked_bars,
        boxed_prose,
    ],
)
def test_no_table(draw):
    page = Printer()
    draw(page)
    document = page.document()
    assert grids(document) == []
    assert [problem.kind for problem in problems(document)] == ["empty"]
