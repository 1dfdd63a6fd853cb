"""What the crawler reads in links, in each language."""

import pytest

from warehouse_crawler.language import links


@pytest.mark.parametrize(
    ("promising", "unpromising"),
    [
        ("Statistics", "Login"),
        ("Télécharger les données", "Actualités"),
        ("Berichte", "Datenschutz"),
        ("Estadísticas", "Noticias"),
        ("Relatórios", "Contato"),
        ("Allegati", "Notizie"),
        ("Cijfers", "Nieuws"),
        ("Bilagor", "Nyheter"),
        ("Nøgletal", "Nyheder"),
        ("Załączniki", "Aktualności"),
        ("人口の統計データ", "お問い合わせ"),
    ],
)
def test_the_words_of_a_link_suggest_data_or_none(promising, unpromising):
    assert links.cues_in(links.stems(promising), promising) == ("promising",)
    assert links.cues_in(links.stems(unpromising), unpromising) == ("unpromising",)


def test_stems_keep_years_and_only_the_length_of_other_numbers():
    assert links.stems("Chômeurs-2020/report12345") == ["chomeu", "2020", "report", "#5"]


@pytest.mark.parametrize(
    ("read", "yes", "no"),
    [
        (
            links.says_download,
            ["/getfile?id=1", "/télécharger/3"],
            ["/downloads", "?attachment_id"],
        ),
        (links.has_page_number, ["?page=2", "/strona/3"], ["?per_page=10", "/page/about"]),
        (links.is_dated, ["/cal/2345/06", "?rok=1", "?t=1700000000"], ["/item/2020", "?id=12"]),
    ],
)
def test_what_a_url_says(read, yes, no):
    assert list(filter(read, yes + no)) == yes


@pytest.mark.parametrize(
    ("text", "size"), [("XLSX, 2,5 Mo", 2_500_000), ("(1.5kB)", 1500), ("12 months", None)]
)
def test_the_size_that_a_link_announces(text, size):
    assert links.stated_size(text) == size


def test_short_words_match_only_their_plural():
    assert links.is_same_word("tax", "taxes") and links.is_same_word("road", "roadwo")
    assert not links.is_same_word("tax", "taxi")
