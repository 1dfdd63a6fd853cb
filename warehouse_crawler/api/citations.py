"""Word a citation, with all that should make its reader wary."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from datetime import date
from decimal import Decimal
from importlib.resources import files
from typing import Any
from urllib.parse import urlsplit

from babel.dates import format_date
from babel.numbers import format_decimal

from warehouse_crawler.analysis.revisions import revisions_of
from warehouse_crawler.api.previews import label_fields, own_field
from warehouse_crawler.core.documents import name_in
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.relations import Place, Relation
from warehouse_crawler.core.text import number, shorten, suggestion
from warehouse_crawler.language.units import without_scale
from warehouse_crawler.store.parts import parts_of
from warehouse_crawler.store.trace import locate, trace
from warehouse_crawler.store.warehouse import Warehouse

Data = dict[str, Any]
LOCALES = {"en": "en_GB", "fr": "fr"}
SEARCHED_TUPLES = 20_000  # of a table that was read again, for the same cell, within a second
QUOTED_CHARACTERS = 300  # of a field, which may hold a whole page


class Wording:
    """The sentences, dates and numbers of one language."""

    def __init__(self, language: str) -> None:
        if language not in LOCALES:
            raise UsageError(f"citations are not in {language!r}. {suggestion(language, LOCALES)}")
        self.language = language
        french = files(__package__).joinpath("templates", "french.json")
        self._words = json.loads(french.read_bytes()) if language == "fr" else {}

    def __call__(self, text: str, /, **values: Any) -> str:
        return str(self._words.get(text, text)).format(**values)

    def day(self, moment: str) -> str:
        return format_date(date.fromisoformat(moment[:10]), "long", LOCALES[self.language])

    def number(self, value: float) -> str:
        locale = LOCALES[self.language]
        return format_decimal(Decimal(number(value)), locale=locale, decimal_quantization=False)

    def amount(self, figure: Mapping[str, Any]) -> str:
        """Write a figure unrounded, and the cell's text too if its digits are other ones."""
        raw, unit, amount = figure["raw"] or "", figure["unit"], figure["amount"]
        if figure["value"] is None:
            return self("“{text}”", text=raw or figure["flag"])
        scale = figure["scale"] or 1
        if amount is None:  # the first release gave none, so the file's own words are kept
            said = raw if not unit or unit in raw else f"{raw} {unit}"
            scaled = self("{text} (on a scale of {scale})", text=said, scale=self.number(scale))
            return said if scale == 1 else scaled
        digits = self.number(amount)
        unit = without_scale(unit) if unit and scale != 1 else unit
        said = digits + ("%" if figure["unit_kind"] == "percent" else f" {unit}" if unit else "")
        if raw and [*filter(str.isdecimal, raw)] != [*filter(str.isdecimal, digits)]:
            return self("{amount} (shown as “{text}”)", amount=said, text=raw)
        return said


def citation_of(store: Warehouse, record: Data, field: str | None, _: Wording) -> Data:
    """Cite a traced figure or tuple, or one *field* of a tuple."""
    relation = locate(store, record["id"])[1].relation
    if field:
        record = narrowed(record, field)
    where, is_figure = record["source"], "value" in record
    row, column = _row_and_column(relation, record) if is_figure else (None, field)
    latest = _latest(store, record) if is_figure else None
    host = urlsplit(where["url"]).hostname
    own = ("id", "value", "raw", "amount", "unit", "period")
    cited: Data = {key: record.get(key) for key in own}
    cited |= {
        "labels": record.get("labels", []),
        "title": relation.title or record["file"]["title"],
        "publisher": host and host.removeprefix("www."),
        "place": _place(record, row, column, _),
        "row": row,
        "column": column,
        "source": where,
        "warnings": list(_warnings(record, latest, _)),
        "latest": latest,
    }
    said = [_statement(record, cited, _), _origin(where, cited["place"], _), *cited["warnings"]]
    return {"id": record["id"], "text": re.sub(r"(?a)\s+", " ", " ".join(said))} | cited


def narrowed(record: Mapping[str, Any], field: str) -> Data:
    """Give a traced tuple the place of one of its fields, and that field's text as ``raw``."""
    if "value" in record:
        raise UsageError(f"{record['id']} is a figure, which has no fields to choose from.")
    if not (place := record["places"].get(field)):
        held = [name for name, place in record["places"].items() if place]
        raise UsageError(f"{record['id']} has no value for {field!r}. {suggestion(field, held)}")
    source = record["source"] | dict.fromkeys(Place.__annotations__) | place
    return {**record, "source": source, "places": {field: place}, "raw": record["fields"][field]}


def _row_and_column(relation: Relation, figure: Data) -> tuple[str | None, str | None]:
    texts = list(figure["fields"].values())
    row = " / ".join(texts[at] for at in label_fields(relation) if texts[at])
    own = relation.fields[own_field(relation, figure["id"]) or 0]
    return row or None, texts[1] if relation.kind == "cross" else own


def _latest(store: Warehouse, figure: Data) -> Data | None:
    """Return the figure that stands in this one's stead: a later reading, version or edition."""
    start = figure if figure["current"] else _read_again(store, figure) or figure
    for each in reversed(revisions_of(store, start["id"])):
        if each["id"] == figure["id"]:
            break
        if trace(store, each["id"])["current"]:
            return each
    return None


def _read_again(store: Warehouse, figure: Data) -> Data | None:
    version, own = locate(store, figure["id"])
    for part in parts_of(store, version):
        is_alike = part.relation.sheet == own.relation.sheet and part.count <= SEARCHED_TUPLES
        if is_alike and part.origin.extractor_name == own.origin.extractor_name:
            for each in part.figures():
                if each["source"] == figure["source"]:
                    return each
    return None


def _statement(record: Data, cited: Data, _: Wording) -> str:
    title = _("“{text}”", text=cited["title"] or name_in(record["source"]["url"]) or "…")
    credits = (note["text"] for note in record.get("notes", ()) if note["kind"] == "source")
    if credit := cited["publisher"] or shorten(next(credits, ""), QUOTED_CHARACTERS):
        title += f" ({credit})"
    if "value" in record:
        period, amount = record["period"], _.amount(record)
        about = [each for each in record["labels"] if each != period]
        if period:
            amount = _("{amount} in {period}", amount=amount, period=period)
    else:
        fields = {
            name: name + " " + _("“{text}”", text=shorten(text, QUOTED_CHARACTERS))
            for name, text in record["fields"].items()
            if text
        }
        amount = fields.pop(cited["column"], None) or ", ".join(fields.values())
        about = list(fields.values()) if cited["column"] else []
    if labels := " › ".join(filter(None, about)):
        return _("{title} gives {amount} for {labels}.", labels=labels, title=title, amount=amount)
    return _("{title} gives {amount}.", title=title, amount=amount)


def _place(record: Data, row: str | None, column: str | None, _: Wording) -> str:
    where = record["source"]
    parts = [
        where["member"],
        where["sheet"] and _("sheet “{name}”", name=where["sheet"]),
        where["page"] and _("page {number}", number=where["page"]),
    ]
    if "raw" not in record and not where["cell"] and not where["page"]:  # its fields lie apart
        places = {name: _path(place) for name, place in record["places"].items() if place}
        parts += [_("{name} at {path}", name=name, path=path) for name, path in places.items()]
    elif where["cell"]:
        parts += [where["xpath"], _("cell {address}", address=where["cell"])]
    else:
        parts += [row and _("row “{name}”", name=row), column and _("column “{name}”", name=column)]
        parts += [_path(where)]
    return ", ".join(filter(None, parts))


def _path(place: Mapping[str, Any]) -> str | None:
    return place.get("xpath") or place.get("pointer")


def _origin(where: Data, place: str, _: Wording) -> str:
    url, day = where["url"], _.day(where["fetched_at"])
    if url.startswith("file:"):  # its folder would mean nothing to a reader
        url, when = name_in(url), _("file added on {day}", day=day)
    elif where["mirror"]:
        when = _("from a saved copy dated {day}", day=day)
    else:
        when = _("fetched on {day}", day=day)
    at = ", ".join(filter(None, [url, place]))
    return _("Source: {at}; {when}; SHA-256 {hash}.", at=at, when=when, hash=where["sha256"])


def _warnings(record: Data, latest: Data | None, _: Wording) -> Iterator[str]:
    if latest:
        later = {"amount": _.amount(latest), "file": name_in(latest["source"]["url"])}
        if latest["source"]["sha256"] == record["source"]["sha256"] and not record["current"]:
            yield _("The file has since been read again, and gives {amount}.", **later)
        elif later["amount"] != _.amount(record):
            yield _("It has since been replaced: {file} gives {amount}.", **later)
    elif not record["current"]:
        yield _("Its file has since been replaced, read again or removed.")
    if record.get("flag"):
        meaning = f" ({record['flag_meaning']})" if record["flag_meaning"] else ""
        yield _("It bears the mark {flag}.", flag=record["flag"] + meaning)
    if record.get("doubt"):
        yield _("It may have been misread: {doubt}.", doubt=record["doubt"].rstrip("."))
    if record["corrected"]:
        yield _("Its table was read with the correction {name}.", name=record["corrected"])
    if record["vanished_at"]:
        yield _("The file has been gone from there since {day}.", day=_.day(record["vanished_at"]))
