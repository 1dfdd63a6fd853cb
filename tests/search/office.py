"""Made-up tables, read by the real readers and stored without a crawl."""

import io

import openpyxl

from tests.store.filling import extracted, fetched
from warehouse_crawler import tables
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.relations import Extracted


def workbook(title, *rows):
    book = openpyxl.Workbook()
    for row in ([title], [], *rows):
        book.active.append(row)
    book.active["A1"].font = openpyxl.styles.Font(bold=True)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def publish(warehouse, url, body, at="2024-01-01T00:00:00Z"):
    document = Document(body, url, url.rpartition("/")[2])
    found = [
        Extracted(each.relation, list(each.batches))
        for each in tables.extract(document, url.rpartition(".")[2])
        if isinstance(each, Extracted)
    ]
    assert found
    extracted(warehouse, fetched(warehouse, url, body, at), *found)


def wheat(title="Wheat harvest by region (thousand tonnes)", north=412.6, years=(2020, 2021, 2022)):
    values = {"North Coast": (398.1, north, 405.3, 431.9), "Lakeland": (120.4, 118.2, 131.7, 127.5)}
    values |= {"Highlands": (61.3, 64.8, 59.9, 66.2), "Islands": (12.1, 13.4, 11.8, 12.9)}
    rows = ([name, *row[: len(years)]] for name, row in values.items())
    return workbook(title, ["Region", *years], *rows)


FILES = {
    "https://stats.example.fr/chomage.xlsx": workbook(
        "Taux de chômage selon le sexe et l'âge (en %)",
        ["", 2019, 2020, 2021],
        ["Femmes", 8.4, 8.0, 7.8],
        ["Hommes", 8.6, 8.2, 6.1],
        ["Moins de 25 ans", 20.7, 21.5, 18.9],
        ["50 ans ou plus", 6.3, 5.8, "nd"],
        ["Ensemble", 8.5, 8.1, 6.9],
    ),
    "https://stats.example.fr/libraires.xlsx": workbook(
        "Nombre de libraires selon le sexe",
        ["", 2020, 2021],
        ["Femmes", 7412, 7630],
        ["Hommes", 4988, 5087],
        ["Total", 12400, 12717],
    ),
    "https://stats.example.au/ferries.xlsx": workbook(
        "Ferry passengers by state (thousands)",
        ["Quarter", "Tasmania", "Victoria", "Queensland"],
        ["Mar-2019", 310.2, 905.5, 1480.3],
        ["Jun-2019", 254.7, 871.0, 1391.8],
        ["Sep-2019", 268.9, 880.4, 1204.6],
        ["Dec-2019", 342.5, 951.2, 1533.1],
    ),
    "https://world.example/balance.xlsx": workbook(
        "Current account balance (% of GDP)",
        ["Country", 2014, 2015],
        ["Austria", 2.5, 1.7],
        ["Australia", -3.1, -4.6],
        ["Germany", 7.2, 8.6],
        ["Niger", -12.1, -15.3],
        ["Nigeria", 0.2, -3.2],
    ),
    "https://world.example/growth.xlsx": workbook(
        "Real GDP growth (%)",
        ["Country", 2014, 2015],
        ["Brazil", 0.5, -3.5],
        ["Chile", 1.8, 2.3],
        ["Peru", 2.4, 3.3],
    ),
    "https://stats.example.au/spending.xlsx": workbook(
        "Household spending on utilities ($ million)",
        ["Service", 2016, 2017],
        ["Water", 2210, 2305],
        ["Sewerage", 1388, 1423],
        ["Drainage", 301, 322],
    ),
}
