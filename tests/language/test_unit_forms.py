"""How the offices of each language write scales and percentages in headers and column names."""

import pytest

from warehouse_crawler.language import language_of
from warehouse_crawler.language.units import has_unsure_scale, kind_of, unit_in
from warehouse_crawler.language.wording import wording_of

# For each language: a power of ten, "%" for a percentage, or 0 for neither.
FORMS = {
    "en": {
        3: """Spend (£000)|Spend £000s|Spend £k|Jobs (000s)|Jobs ('000)|Jobs (thous.)|Cost ($K)
        |Jobs, in 1,000s|Cost (USD '000)|Area (000 ha)|Output (kt, thousands)|pop_000
        |pop_thousands|spend_gbp_k|cost_kusd|POP_THS|Jobs (x1000)|Cost (Rs '000)|THS_EUR""",
        6: """Spend (£m)|Spend £m|GDP ($M)|GDP (US$ mn)|GDP (USD mln)|GDP ($MM)|GDP (€ mil.)
        |GDP (EURm)|GDP, USDm|GDP (A$m)|GDP (R million)|GDP (Rs. mn)|Visits (mn)|gdp_usd_m
        |gdp_musd|MIO_EUR|GDP (USD mil)|GDP (mill. NOK)|GDP (NZ$m)|Output (mn tonnes)""",
        9: "Debt (£bn)|Debt ($B)|Debt, US$ bn|Debt (bn)|Debt (EUR bil.)|debt_bn|Debt (USDbn)",
        4: "Grain (ten thousand tons)|Jobs (tens of thousands)",
        8: "Output (hundred million yuan)",
        12: "Debt ($tn)|Debt (¥ trn)",
        "%": """% of total|%Change|Share (pct)|Rate, per cent|pct_poor|PCT_POOR|PCTPOV_2016
        |poor_pct|PercentPoor|perc_poor|Poor %|Poor (%age)|poor_pcnt|pctpoor|Poor (percent)""",
        0: """Distance (miles)|Height (m)|Baltimore, MD|Rate per 1,000|Over £1m|Mill Hill|K-12
        |Potassium (K)|Vitamin K|Sex (M)|Rain (mm)|rain_mm|pctile_90|percentile_90|length_m
        |Rochester (MN)|Top 10%|road_miles|5% sample|MLD|Mia|RS
        |Cities of a million people|Interest rate swaps|Wage, inflation-adjusted""",
    },
    "de": {
        3: """Umsatz in Tsd. Euro|Umsatz (T€)|Umsatz TEUR|Umsatz in 1 000 €|Umsatz in 1.000 EUR
        |Personen in Tsd.|Umsatz (TCHF)|Umsatz in 1000 Fr.|Umsatz (TDM)|umsatz_tsd_eur
        |Fläche in 1000 ha|Umsatz in Taus. Euro|Umsatz (TEuro)|Umsatz in 1'000 Franken""",
        6: "Umsatz in Mio. €|Umsatz (Mill. EUR)|Umsatz Mio. Fr.|umsatz_mio|Umsatz (MEUR)",
        9: "BIP in Mrd. Euro|BIP (Mia. Fr.)|BIP in Milliarden|bip_mrd_eur|BIP in Mrd",
        12: "Schulden in Bill. Euro|Schulden (Bio. €)|Schulden in Billionen Euro",
        "%": """Anteil in %|Anteil in v.H.|Anteil in vH|in Prozent|Anteil in Proz.|anteil_proz
        |anteil_prozent|Quote in vom Hundert""",
        0: "je 1 000 Einwohner|Menge (t)|500 bis 1 000 EUR|Bio-Betriebe|Anbau (Bio)|Geschlecht (m)",
    },
    "fr": {
        3: """Montant (k€)|Montant en K€|Montant (kEUR)|Effectifs (en milliers)|montant_keur
        |Montant (milliers d'euros)|Montant (k$)|Montant (000 $)|Montant en keuros
        |Montant (kCHF)""",
        6: """Montant (M€)|Montant en M$|Montant (Mio CHF)|Montant en millions de FCFA|montant_meur
        |Montant (MDH)|Montant en Meuros|Montant (M FCFA)""",
        9: """Dette (Md€)|Dette (Mds €)|Dette en Mrd €|Dette (G$)|Dette (Mds FCFA)|Dette (MMDH)
        |Dette en Md d'euros|Dette (Mld €)""",
        "%": "% Voix/Ins|Part (en %)|Taux en pour cent|Part (p. 100)|pct_voix|part_pourc",
        0: "Taux pour mille|Taux pour 1 000 habitants|Longueur (m)|Sexe (M)",
    },
    "es": {
        3: """Importe (miles de euros)|Importe (miles €)|Importe en miles de $|Importe (M$)|M USD
        |Importe (mil pesos)|importe_miles|Importe (Miles de S/)|Importe (MUS$)
        |Importe (k€)|Gas (mil m3)|Superficie (mil m²)""",
        6: """Importe (M€)|Importe (MM$)|Importe (mill. de euros)|Importe (MM USD)|Importe (mdp)
        |Importe (mdd)|Importe (Mill. US$)|Importe (MMUS$)|importe_millones|Importe (USD M)
        |Importe (millones de Bs)|Importe (Mlls. $)""",
        9: "PIB (miles de millones)|PIB (mil millones de euros)|PIB (mmdp)|miles de mill. de $",
        12: "PIB (billones de pesos)",
        "%": "% del total|Tasa (por ciento)|pobreza_pct|En tanto por ciento",
        0: "Tasa por mil|Tasa por cada mil habitantes|Tasa por 100 mil habitantes|Lluvia (mm)",
    },
    "it": {
        3: """Importo (migliaia di euro)|Importo (mgl €)|Importo (€/000)|Importo (k€)|Importo (.000)
        |Importo in migl. di euro|importo_migliaia|Importo (mila euro)""",
        6: "Importo (mln €)|Importo (mln di euro)|Importo (€/mln)|Importo (Meuro)|mil. di euro",
        9: "Debito (mld €)|Debito (miliardi)|Debito (€/mld)|Debito (mrd euro)",
        "%": "Valori %|Var. %|Quota (per cento)|perc_votanti|Valori percentuali|Comp.%",
        0: "Tasso per mille|Tasso per 1.000 abitanti|Milano (MI)|Mantova (MN)",
    },
    "pt": {
        3: """Valor (R$ mil)|Valor (mil R$)|Valor (R$ 1.000)|Valor (milhares de euros)|valor_mil
        |Pessoas (mil)|Valor (10³ euros)|Área (mil ha)|Valor (US$ mil)|Valor (Mil Reais)
        |População (1 000 pessoas)|Produção (mil t)|Valor em R$ mil|Valor R$ mil""",
        6: "Valor (R$ milhões)|Valor (R$ mi)|Valor (M€)|Valor (R$ MM)|Valor (10⁶ euros)",
        9: "Valor (R$ bi)|Valor (R$ bilhões)|Valor (mil milhões de euros)|Valor (mil M€)",
        "%": "% do total|Taxa (por cento)|perc_votos|Part. (%)|Em percentagem",
        0: "Taxa por mil habitantes|Taxa por 100 mil habitantes|Até 5 mil habitantes",
    },
    "nl": {
        3: """Bedrag (x 1 000)|Bedrag x € 1.000|Bedrag (x 1000 euro)|Bedrag (dzd euro)|Bedrag (k€)
        |Bedrag in duizenden euro's|bedrag_x1000|Aantal (x duizend)|Aantal x1.000""",
        6: "Bedrag (mln euro)|Bedrag (x € 1 mln)|Bedrag (€ mln)|Bedrag (milj. euro)|Bedrag x 1 mln",
        9: "Schuld (mld euro)|Schuld in miljarden|Schuld (mrd euro)",
        "%": "% van totaal|Aandeel in procenten|perc_vrouw|Aandeel (pct.)|p_perc",
        0: "Per 1 000 inwoners|Per duizend inwoners",
    },
    "sv": {
        3: """Kostnad (tkr)|Kostnad, tkr|Kostnad tkr|Kostnad (TSEK)|Kostnad (kSEK)|kostnad_tkr
        |Kostnad i tusentals kronor|Antal, 1 000-tal|Kostnad (1000 kr)|Kostnad (kkr)
        |Antal (tus.)""",
        6: "Kostnad (mnkr)|Kostnad, mkr|Kostnad (MSEK)|Kostnad (milj. kr)|mn kr|mnSEK",
        9: "Skuld (mdkr)|Skuld (mdr kr)|Skuld (md kr)|Skuld (mdSEK)|Skuld i miljarder kronor",
        "%": "Andel (%)|Andel, procent|Andel i proc.|andel_proc|Andel (%) godkända",
        0: "Per 1 000 invånare|Sträcka (mil)|Längd (m)",
    },
    "da": {
        3: """Udgift (1.000 kr.)|Udgift (t.kr.)|Udgift (tkr.)|Udgift (TDKK)|Udgift i tusinde kr.
        |Udgift (tus. kr.)|Udgift (DKK 1.000)""",
        6: "Udgift (mio. kr.)|Udgift (mill. kr.)|Udgift (mDKK)|udgift_mio_kr|Udgift (mkr.)",
        9: "Gæld (mia. kr.)|Gæld (mld. kr.)|Gæld i milliarder kroner",
        "%": "Andel (pct.)|Andel i procent|andel_pct|Pct. af alle",
        0: "Pr. 1.000 indbyggere|Mængde (t)",
    },
    "pl": {
        3: """Kwota w tys. zł|Kwota (tys. PLN)|Ludność w tysiącach|kwota_tys_zl|Kwota w tys.zł
        |Zbiory w tys. t|Kwota [tys. zł]|Kwota (tyś. zł)""",
        6: "Kwota w mln zł|Kwota (mln PLN)|kwota_mln|Kwota w milionach złotych",
        9: "Dług w mld zł|Dług w miliardach",
        "%": "Udział w %|Udział w proc.|w odsetkach|udzial_proc|% ogółem",
        0: "Na 1000 ludności|Na 10 tys. mieszkańców|Miasta powyżej 100 tys.",
    },
    "ja": {
        3: """金額（千円）|人口（千人）|単位：千円|面積(千ha)|金額【千円】
        |人口（1,000人）|金額〔千円〕|金額_千円""",
        4: "人口（万人）|金額（万円）|生産量（万トン）|生産量（万t）",
        6: "金額（百万円）|金額（100万円）|単位：百万ドル",
        7: "金額（千万円）",
        8: "金額（億円）",
        9: "金額（10億円）|金額（十億円）",
        12: "金額（兆円）",
        "%": "割合（％）|構成比(%)|単位：％|割合【%】",
        0: "千葉県|人口千人当たり|出生率（人口千対）|人口10万対|100万円以上|千代田区",
    },
}


def reading(text, language):
    unit = unit_in(text, language)
    if unit and unit.scale:
        return len(f"{unit.scale:.0f}") - 1
    is_percent = unit and kind_of(unit.text, language) == "percent"
    return "%" if is_percent or wording_of(text, language) == "share" else 0


@pytest.mark.parametrize("code", FORMS)
def test_the_forms_of_a_language(code):
    wanted = {t.strip(): form for form, texts in FORMS[code].items() for t in texts.split("|")}
    assert {text: reading(text, language_of(code)) for text in wanted} == wanted


@pytest.mark.parametrize(
    ("code", "text", "is_unsure"),
    [
        ("es", "M USD", True),
        (None, "M USD", True),
        (None, "Valor (R$ mil)", True),
        ("en", "Visits (m)", True),
        ("en", "Visits (mil)", True),
        ("en", "Cost (tys. EUR)", True),
        ("es", "Importe (M€)", False),
        ("fr", "Montant (M$)", False),
        ("pt", "Valor (R$ mil)", False),
        ("de", "Höhe (m)", False),
        (None, "Spend (£m)", False),
        ("en", "Price (EUR/t)", False),
    ],
)
def test_a_scale_with_two_readings_is_known_as_such(code, text, is_unsure):
    language = language_of(code)
    assert has_unsure_scale(unit_in(text, language), language) == is_unsure
