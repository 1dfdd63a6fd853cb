"""Count the short CSV files in undeclared code pages that are decoded rightly.

Each language has a header and eight names, from which files of 2, 4 and 8 rows are made.
"""

from warehouse_crawler.core.encoding import decode

WORDS = {
    "pl": "Województwo;Ludność|Łódzkie|Śląskie|Małopolskie|Świętokrzyskie|Dolnośląskie|Lubuskie"
    "|Warmińsko-mazurskie|Ogółem",
    "pl2": "Miasto;Liczba mieszkań|Kraków|Gdańsk|Poznań|Wrocław|Białystok|Toruń|Płock|Rzeszów",
    "cs": "Kraj;Počet obyvatel|Středočeský|Plzeňský|Ústecký|Vysočina|Zlínský|Jihočeský|Liberecký"
    "|Královéhradecký",
    "tr": "İl;Nüfus|İstanbul|Muğla|Eskişehir|Çanakkale|Diyarbakır|Ağrı|Ankara|Şanlıurfa",
    "lt": "Apskritis;Gyventojų skaičius|Šiaulių|Panevėžio|Klaipėdos|Telšių|Tauragės|Kauno"
    "|Marijampolės|Iš viso",
    "ru": "Регион;Население|Москва|Тверь|Казань|Омск|Самара|Пермь|Тула|Всего",
    "ja": "都道府県;人口|北海道|青森県|東京都|大阪府|京都府|沖縄県|広島県|合計",
    "fr": "Département;Population|Isère|Côte-d'Or|Rhône|Ardèche|Hérault|Nord|Drôme|Corrèze",
    "de": "Land;Bevölkerung|Thüringen|Baden-Württemberg|Köln|Gießen|Bayern|München|Lübeck|Fürth",
    "es": "Provincia;Población|Cádiz|A Coruña|León|Málaga|Ávila|Jaén|Madrid|Almería",
    "pt": "Município;População|São Paulo|Brasília|Goiânia|Maceió|Belém|Vitória|Natal|Cuiabá",
    "sv": "Län;Folkmängd|Skåne|Örebro|Gävleborg|Jönköping|Värmland|Uppsala|Västerbotten|Malmö",
    "da": "Kommune;Indbyggere|København|Århus|Næstved|Køge|Odense|Hillerød|Tønder|Holbæk",
    "it": "Città;Abitanti|Forlì|Roma|Cantù|Cefalù|Milano|Nardò|Torino|Paternò",
    "en": "Area;Spending (£)|Leeds|York|Ynys Môn|Bath|King’s Lynn|Hull|Derby|Luton",
    "en2": "Country;Value|Côte d'Ivoire|Chad|Curaçao|Peru|Türkiye|Mali|Réunion|Togo",
    "en3": "Age;Cases|0–4|5–9|10–14|15–19|20–24|25–29|30–34|35–39",
    "en4": "Area;Size (km²)|Leeds|York|Kent|Bath|Ely|Hull|Derby|Luton",
    "nl": "Provincie;Bedrag (€)|Fryslân|Utrecht|België|Drenthe|Zeeland|Italië|Limburg|Totaal",
}
LANGUAGES = {
    "cp1250": "pl pl2 cs",
    "cp1252": "fr de es pt sv da it en en2 en3 en4 nl",
    "cp1254": "tr",
    "cp1257": "lt",
    "cp1251": "ru",
    "mac-roman": "fr de es pt sv",
    "cp850": "fr de es pt sv",
    "shift-jis": "ja",
}


def files(language):
    header, *names = WORDS[language].split("|")
    for start, end in ((0, 2), (2, 4), (4, 6), (0, 4), (4, 8), (0, 8)):
        rows = (f"{name};{1234 + 917 * at}" for at, name in enumerate(names[start:end]))
        yield "\r\n".join((header, *rows, ""))


def report(decoder):
    for encoding, languages in LANGUAGES.items():
        texts = [text for language in languages.split() for text in files(language)]
        right = sum(decoder(text.encode(encoding)) == text for text in texts)
        print(f"{encoding}: {right} of {len(texts)}", end="; ")
    print()


if __name__ == "__main__":
    report(decode)
