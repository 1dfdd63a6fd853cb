"""Read words, numbers, periods, units and places, in every language that has a data file.

What CLDR knows comes through Babel (`cldr`). The rest is one file for each language in ``data/``;
``data/en.toml`` explains every key. No other package keeps words to recognise: it names a key, and
asks a :class:`Language`.

    language = detect_language(texts, declared="fr")   # once for a document; or ANY
    language.has("labels.total", plain(text))          # also starts() and equals()
    language.pattern(r"^<notes.source> ?:")            # keys inside a regular expression
    period_in("3e trimestre 2023", language=language)

`words` folds and splits text. `numbers`, `periods`, `units` and `marks` each read one thing.
`ideas` says what words mean, by looking them up in the `lexicon`, and `ages` reads ranges of ages.
For comparing texts there are `stems`, `terms`, `places`, `spans` and `editions`; `sentences` and
`quantities` read questions and claims.
"""

from warehouse_crawler.language.detection import detect_language
from warehouse_crawler.language.vocabulary import ANY, Language, language_of

__all__ = ["ANY", "Language", "detect_language", "language_of"]
