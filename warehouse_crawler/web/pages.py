"""Turn a view's data into a page, in English or French."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import partial
from importlib.resources import files
from typing import Any
from urllib.parse import urlencode

import jinja2
from babel.numbers import format_decimal
from markupsafe import Markup, escape
from starlette.requests import Request
from starlette.responses import HTMLResponse

from warehouse_crawler.api.notebook import as_text
from warehouse_crawler.core.documents import name_in
from warehouse_crawler.core.text import citation, number, shorten, sized, written
from warehouse_crawler.language.units import without_scale
from warehouse_crawler.web.digits import localized, published
from warehouse_crawler.web.wording import for_page

FRENCH: dict[str, str] = {
    english: french
    for file in files(__package__).joinpath("french").iterdir()
    for english, french in json.loads(file.read_bytes()).items()
}
LANGUAGES = ("en", "fr")


def language_of(request: Request) -> str:
    accepted = [each.strip()[:2] for each in request.headers.get("accept-language", "").split(",")]
    wishes = [request.query_params.get("lang"), request.cookies.get("lang"), *accepted, "en"]
    return next(wish for wish in wishes if wish in LANGUAGES)


def _moment(stamp: str | None) -> str:
    """Write a time in UTC, which app.js rewrites in the reader's zone."""
    tag = Markup('<time datetime="{}">{} {} UTC</time>')
    return tag.format(stamp, stamp[:10], stamp[11:16]) if stamp else ""


def _day(stamp: str | None) -> str:
    tag = Markup('<time datetime="{}" data-day>{}</time>')
    return tag.format(stamp, stamp[:10]) if stamp else ""


def worded(message: str | None, language: str) -> str:
    """Give a message as a page shows it, with no command or flag."""
    texts: Any = _ENVIRONMENTS[language].get_template("advice.html").module
    return for_page(message or "", texts.advice)


def _environment(language: str) -> jinja2.Environment:
    words = FRENCH if language == "fr" else {}

    def translate(text: str, **values: Any) -> str:
        translated = words.get(text, text)
        if any(isinstance(value, Markup) for value in values.values()):
            translated = escape(translated)
        return translated.format(**values) if values else translated

    def grouped(count: int) -> str:
        return f"{count:,}".replace(",", "\u202f" if language == "fr" else ",")

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: "" if value is None else value,
    )
    environment.globals |= {"_": translate, "language": language}
    environment.filters |= {
        "grouped": grouped,
        "sized": lambda count: sized(count).replace("B", "o" if language == "fr" else "B"),
        "number": number,
        "figure": lambda amount: format_decimal(number(amount), "#,##0.###", language, False),
        "published": partial(published, language=language),
        "written": lambda amount: localized(written(amount), language),
        "without_scale": lambda unit: without_scale(unit or ""),
        "shorten": shorten,
        "plain": as_text,
        "file_name": lambda url: name_in(url) or url,
        "place": lambda source: citation({**source, "url": None}),
        "moment": _moment,
        "day": _day,
        "worded": lambda message: worded(message, language),
    }
    environment.tests["web_address"] = lambda url: url.startswith(("http://", "https://"))
    return environment


_ENVIRONMENTS = {language: _environment(language) for language in LANGUAGES}


def render(
    request: Request, template: str, data: Mapping[str, Any], status: int = 200
) -> HTMLResponse:
    def here(**changes: Any) -> str:
        return "?" + urlencode({**request.query_params, **changes})

    language = language_of(request)
    context = {**data, "here": here, "path": request.url.path}
    response = HTMLResponse(_ENVIRONMENTS[language].get_template(template).render(context), status)
    if "lang" in request.query_params:
        response.set_cookie("lang", language, max_age=365 * 86_400, httponly=True)
    return response
