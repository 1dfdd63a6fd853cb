"""Generators of small documents with their tuples: one for each way to lay a relation out.

Each takes a seeded ``Data``. Seeds 0 and 1 make the examples; later pages (``data.later``) may do
things that the examples never did.
"""

import json
import random

TOWNS = [
    f"{a}{b}" for a in ("Ash", "Oak", "Elm", "Fern", "Mill") for b in ("ford", " Hill", "by", "ton")
]
REGIONS = ["North", "South Coast", "Lakes", "Upper Vale", "East", "Islands", "Moors", "West"]
LAYOUTS = {}


class Data(random.Random):
    def __init__(self, seed):
        super().__init__(seed)
        self.later = seed > 1

    def towns(self, least=4, most=8):
        return self.sample(TOWNS, self.randint(least, most))

    def regions(self):
        return self.sample(REGIONS, self.randint(2, 4))

    def years(self):
        first = self.randint(1995, 2018)
        return [str(first + step) for step in range(self.randint(3, 6))]

    def figure(self):
        return f"{self.randint(1, 10 ** self.randint(1, 5)):,}"

    def maybe(self, text, share=0.3):
        return "" if self.random() < share else text

    def later_maybe(self, text):
        return self.maybe(text, 0.2) if self.later else text


def layout(fields, type="html"):
    def register(function):
        LAYOUTS[function.__name__] = function, fields, type
        return function

    return register


def page(body, title="Figures"):
    return (
        f"<html><head><title>{title} | Office</title></head><body><ul class=menu><li><a href=/>Home"
        f"</a><li><a href=/news>News</a></ul><div id=main><h1>{title}</h1>{body}</div>"
        "<div class=foot><p>Call 12 345, or write to us. © 2020</p></div></body></html>"
    )


def tr(*cells, tag="td"):
    return (
        "<tr>"
        + "".join(c if c.startswith("<t") else f"<{tag}>{c}</{tag}>" for c in cells)
        + "</tr>"
    )


def th(*cells):
    return tr(*cells, tag="th")


def table(*rows):
    return f"<table>{''.join(rows)}</table>"


@layout("town homes jobs")
def plain_table(data):
    rows = [(town, data.figure(), data.figure()) for town in data.towns()]
    total = tr("Total", data.figure(), data.figure())
    return page(table(th("Town", "Homes", "Jobs"), *(tr(*row) for row in rows), total)), rows


@layout("town homes jobs")
def columns_that_move(data):
    rows = [(town, data.figure(), data.later_maybe(data.figure())) for town in data.towns()]
    order = data.sample(range(4), 4) if data.later else range(4)
    lines = [("Town", "Homes", "Jobs", "Shops"), *((*row, data.figure()) for row in rows)]
    head, *body = ([line[at] for at in order] for line in lines)
    return page(table(th(*head), *(tr(*line) for line in body))), rows


@layout("town homes")
def look_alike_table(data):
    rows = [(town, data.figure()) for town in data.towns()]
    other = table(th("Town", "Deaths"), *(tr(town, data.figure()) for town in data.towns()))
    own = table(th("Town", "Homes"), *(tr(*row) for row in rows))
    return page(other + own + other if data.later else own), rows


@layout("town homes")
def tables_told_apart_by_heading(data):
    parts, rows = [], []
    for heading in data.sample(["Built", "Planned", "Demolished"], 3):
        own = [(town, data.figure()) for town in data.towns()]
        parts += [f"<h2>{heading}</h2>", table(th("Town", "Homes"), *(tr(*row) for row in own))]
        rows += own if heading == "Built" else []
    return page("".join(parts)), rows


@layout("town homes")
def two_records_in_a_row(data):
    rows = [(town, data.figure()) for town in data.towns(6, 11)]
    lines = [tr(*rows[at], *(rows[at + 1 :] or [("", "")])[0]) for at in range(0, len(rows), 2)]
    return page(table(th("Town", "Homes", "Town", "Homes"), *lines)), rows


@layout("town homes mayor")
def record_over_two_rows(data):
    rows = [
        (town, data.figure(), data.later_maybe(f"Ms {data.choice(REGIONS)}"))
        for town in data.towns()
    ]
    lines = (
        tr(f"<b>{town}</b>", homes) + (tr(f"<td colspan=2>Mayor: {mayor}</td>") if mayor else "")
        for town, homes, mayor in rows
    )
    return page(table(*lines)), rows


@layout("region town homes")
def label_only_on_first_row(data):
    rows, lines = [], []
    for region in data.regions():
        for at, town in enumerate(data.towns(1, 5)):
            rows.append((region, town, data.figure()))
            lines.append(tr("" if at else region, *rows[-1][1:]))
    return page(table(th("Region", "Town", "Homes"), *lines)), rows


@layout("region town homes")
def spanning_labels(data):
    rows, lines = [], []
    for region in data.regions():
        towns = data.towns(1, 4) if data.later else data.towns(2, 4)
        for at, town in enumerate(towns):
            rows.append((region, town, data.figure()))
            label = () if at else (f"<td rowspan={len(towns)}>{region}</td>",)
            lines.append(tr(*label, *rows[-1][1:]))
    return page(table(th("Region", "Town", "Homes"), *lines)), rows


@layout("region town homes")
def one_table_in_examples_then_several(data):
    rows, parts = [], []
    for region in data.regions()[: 4 if data.later else 1]:
        own = [(town, data.figure()) for town in data.towns()]
        rows += [(region, *row) for row in own]
        parts += [f"<h2>{region}</h2>", table(th("Town", "Homes"), *(tr(*row) for row in own))]
    return page("".join(parts)), rows


@layout("town year homes jobs")
def rotated_table(data):
    town, years = data.towns()[0], data.years()
    figures = {name: [data.figure() for _ in years] for name in ("Homes", "Shops", "Jobs", "Cars")}
    names = data.sample(list(figures), 4) if data.later else figures
    body = table(th("", *years), *(tr(name, *figures[name]) for name in names))
    rows = [(town, *row) for row in zip(years, figures["Homes"], figures["Jobs"], strict=True)]
    return page(body, f"Profile of {town}"), rows


@layout("year homes jobs")
def rotated_lists(data):
    rows = [(year, data.figure(), data.figure()) for year in data.years()]
    lists = (
        f"<div><div class=name>{name}</div>{''.join(f'<div>{v}</div>' for v in values)}</div>"
        for name, values in zip(("Year", "Homes", "Jobs"), zip(*rows, strict=True), strict=True)
    )
    return page("".join(lists)), rows


@layout("region town year sex count")
def cross_table_with_sections(data):
    years, rows = data.years(), []
    columns = [(year, sex) for year in years for sex in ("Men", "Women")]
    lines = [
        th("<th rowspan=2>Town</th>", *(f"<th colspan=2>{year}</th>" for year in years)),
        th(*(sex for _, sex in columns)),
    ]
    for region in data.regions():
        lines.append(tr(f"<th colspan={len(columns) + 1}>{region}</th>"))
        for town in data.towns(1, 3):
            counts = [data.maybe(data.figure(), 0.15) for _ in columns]
            lines.append(tr(town, *(count or ".." for count in counts)))
            rows += [(region, town, *c, n) for c, n in zip(columns, counts, strict=True) if n]
    return page(table(*lines)), rows


@layout("home away score")
def cross_table_of_small_numbers(data):
    towns = data.towns(4, 6)
    scores = {(a, b): str(data.randint(0, 3)) for a in towns for b in towns if a != b}
    lines = (tr(f"<th>{a}</th>", *(scores.get((a, b), "") for b in towns)) for a in towns)
    return page(table(th("", *towns), *lines)), [(*key, n) for key, n in scores.items()]


@layout("town year count")
def header_in_a_table_of_its_own(data):
    years, towns = data.years(), data.towns()
    counts = {(town, year): data.figure() for town in towns for year in years}
    body = table(*(tr(town, *(counts[town, year] for year in years)) for town in towns))
    return page(table(th("Town", *years)) + body), [(*key, n) for key, n in counts.items()]


@layout("home home_goals away_goals away")
def two_values_in_a_cell(data):
    rows = [
        (t, str(data.randint(0, 4)), str(data.randint(0, 11)), data.choice(TOWNS))
        for t in data.towns()
    ]
    lines = (tr(home, f"{a}–{b}", away) for home, a, b, away in rows)
    return page(table(th("Home", "Score", "Away"), *lines)), rows


@layout("town price note")
def cards_that_lose_a_field(data):
    rows = [
        (t, data.later_maybe(data.figure()), data.maybe(data.choice(REGIONS)))
        for t in data.towns(6, 9)
    ]
    cards = (
        f"<div class=card><h3><a href=/t>{town}</a></h3>"
        + (f"<p class=price>${price}</p>" if price else "")
        + (f"<p><i>{note}</i></p>" if note else "")
        + "<a href=/buy>Order</a></div>"
        for town, price, note in rows
    )
    return page("".join(cards)), rows


@layout("town homes jobs")
def labelled_fields_in_any_order(data):
    rows, parts = [], []
    for town in data.towns(5, 8):
        facts = {"Homes": data.figure(), "Shops": data.figure(), "Jobs": data.maybe(data.figure())}
        rows.append((town, facts["Homes"], facts["Jobs"]))
        shown = (name for name in data.sample(list(facts), 3) if facts[name])
        parts.append(f"<h3>{town}</h3><dl>{''.join(f'<dt>{n}<dd>{facts[n]}' for n in shown)}</dl>")
    return page("".join(parts)), rows


@layout("region town homes")
def lines_without_elements(data):
    rows, text = [], ""
    for region in data.regions():
        own = [(town, data.later_maybe(data.figure())) for town in data.towns(2, 5)]
        rows += [(region, *row) for row in own]
        text += f"<br><u>{region}</u><br>"
        text += "".join(f"<b>{town}</b>{homes and f' - {homes} homes'}<br>" for town, homes in own)
    return page(text), rows


@layout("region town homes")
def nested_lists(data):
    rows, items = [], ""
    for region in data.regions():
        own = [(town, data.figure()) for town in data.towns(1, 5)]
        rows += [(region, *row) for row in own]
        items += f"<li>{region}<ul>{''.join(f'<li>{t} ({n})</li>' for t, n in own)}</ul></li>"
    return page(f"<ul>{items}</ul>"), rows


@layout("region town")
def label_after_its_records(data):
    groups = {region: data.towns(2, 4) for region in data.regions()}
    parts = (
        "".join(f"<p>{town}</p>" for town in towns) + f"<p class=sum>End of {region}</p>"
        for region, towns in groups.items()
    )
    return page("".join(parts)), [(r, town) for r, towns in groups.items() for town in towns]


@layout("town region year")
def product_of_two_lists(data):
    rows, parts = [], []
    for town in data.towns(3, 4):
        regions, years = data.regions(), data.years()[:3]
        rows += [(town, region, year) for region in regions for year in years]
        parts.append(
            f"<div><h3>{town}</h3><p>{' '.join(f'<i>{r}</i>' for r in regions)}</p>"
            f"<p>{' '.join(f'<b>{y}</b>' for y in years)}</p></div>"
        )
    return page("".join(parts)), rows


@layout("town share")
def records_in_one_text(data):
    rows = [(town, f"{data.randint(1, 400) / 10}%") for town in data.towns()]
    return page(f"<p>Largest towns:</p><p class=list>{', '.join(map(' '.join, rows))}</p>"), rows


@layout("year homes jobs")
def preformatted_text(data):
    rows = [(year, data.figure(), data.figure()) for year in data.years()]
    lines = "".join(
        f"{year}  {homes:>8}  {data.figure():>8}  {jobs:>8}\n" for year, homes, jobs in rows
    )
    return page(f"<pre>Year     Homes     Shops      Jobs\n{lines}</pre>"), rows


@layout("town area mayor founded")
def one_record(data):
    town, other = data.towns()[:2]
    row = (town, data.figure(), data.later_maybe(f"Ms {data.choice(REGIONS)}"), data.years()[0])
    facts = [("Area", f"{row[1]} km<sup>2</sup>"), ("Mayor", row[2]), ("Founded", row[3])]
    facts += [("Twin town", data.maybe(other)), ("Deputy", "Mr Gray"), ("Rebuilt", data.years()[0])]
    lines = (tr(f"<th>{name}</th>", text) for name, text in data.sample(facts, 6) if text)
    return page(table(*lines), town), [row]


@layout("town link")
def value_in_an_attribute(data):
    rows = [(town, f"/files/{data.randint(100, 999)}.csv") for town in data.towns()]
    return page("<ol>" + "".join(f"<li><a href={u}>{t}</a></li>" for t, u in rows) + "</ol>"), rows


@layout("region year value", "xml")
def xml_attributes(data):
    rows, series = [], ""
    for region in data.regions():
        own = [(year, data.maybe(data.figure(), 0.15)) for year in data.years()]
        rows += [(region, *row) for row in own]
        values = "".join(f"<s:Obs TIME='{y}' {n and f'VALUE={n!r}'} STATUS='A'/>" for y, n in own)
        series += f"<s:Series FREQ='A' AREA='{region}'>{values}</s:Series>"
    return f"<s:Data xmlns:s='urn:example'><s:Id>{data.figure()}</s:Id>{series}</s:Data>", rows


@layout("title town homes", "xml")
def xml_records(data):
    rows, records = [], ""
    for region in data.regions():
        own = [(town, data.later_maybe(data.figure())) for town in data.towns(1, 4)]
        rows += [(f"Homes in {region} today", *row) for row in own]
        towns = "".join(
            f"<town><f name='label'>{t}</f><f name='shops'>{data.figure()}</f>"
            + (f"<f name='homes'>{n}</f></town>" if n else "</town>")
            for t, n in own
        )
        records += f"<report><title>Homes in <i>{region}</i> today</title>{towns}</report>"
    return f"<reports xmlns='urn:example'>{records}</reports>", rows


@layout("region town homes", "json")
def json_records(data):
    groups = {
        r: [(t, data.later_maybe(data.figure())) for t in data.towns(1, 4)] for r in data.regions()
    }
    records = [
        {"towns": [{"name": t, "shops": 3, "homes": n or None} for t, n in own], "region": region}
        for region, own in groups.items()
    ]
    return json.dumps({"data": records}), [(r, *row) for r, own in groups.items() for row in own]


@layout("year homes", "json")
def json_parallel_arrays(data):
    years = data.years()
    homes, jobs = ([data.randint(1, 999) for _ in years] for _ in range(2))
    text = json.dumps({"years": years, "jobs": jobs, "homes": homes})
    return text, list(zip(years, map(str, homes), strict=True))


@layout("town year homes", "json")
def json_keys_as_values(data):
    counts = {town: {year: data.figure() for year in data.years()} for town in data.towns(2, 4)}
    rows = [(town, *pair) for town, own in counts.items() for pair in own.items()]
    return json.dumps({"unit": "homes", "towns": counts}), rows


@layout("region town year homes", "csv")
def csv_cross_table(data):
    region, years, towns = data.regions()[0], data.years(), data.towns()
    counts = {(town, year): str(data.randint(1, 999)) for town in towns for year in years}
    lines = [[f"Homes in {region}"], [], ["Town", *years]]
    lines += [[town, *(counts[town, year] for year in years)] for town in towns]
    text = "".join(";".join(line) + "\r\n" for line in [*lines, ["Source: register"]])
    return text, [(region, *key, n) for key, n in counts.items()]


@layout("town date cost")
def parts_of_a_sentence(data):
    months = ("May", "June", "August")
    rows = [
        (town, f"{data.randint(1, 28)} {data.choice(months)} {data.years()[0]}", data.figure())
        for town in data.towns()
    ]
    items = (
        f"<li>Opened in <a href=/t>{t}</a> on {d}, at a cost of £{n}.</li>" for t, d, n in rows
    )
    return page(f"<ul>{''.join(items)}</ul>"), rows


@layout("title authors year")
def values_across_inline_markup(data):
    rows, items = [], []
    for town in data.towns():
        names = [f"A. {name}" for name in data.sample(REGIONS, data.randint(1, 3))]
        rows.append((f"A history of {town}", ", ".join(names), data.years()[0]))
        links = ", ".join(f"<a href=/p>{name}</a>" for name in names)
        items.append(f"<li><i>A history of <b>{town}</b></i> by {links} ({rows[-1][2]})</li>")
    return page(f"<ol>{''.join(items)}</ol>"), rows


@layout("town homes")
def header_repeated_down_the_table(data):
    rows = [(town, data.figure()) for town in data.towns(8, 12)]
    lines = [tr(*row) for row in rows]
    if data.later:
        lines[5:5] = [th("Town", "Homes"), tr("<td colspan=2>Provisional figures</td>")]
    return page(table(th("Town", "Homes"), *lines)), rows


@layout("town homes jobs")
def header_of_plain_cells_in_a_layout_table(data):
    rows = [(town, data.figure(), data.figure()) for town in data.towns()]
    lines = (tr(*(f"<font size=2>{text}</font>" for text in row)) for row in rows)
    inner = table(tr("<b>Town</b>", "<b>Homes</b>", "<b>Jobs</b>"), *lines)
    return page(table(tr("<td>Menu<br><a href=/>Home</a></td>", f"<td>{inner}</td>"))), rows


@layout("rank town homes")
def tied_ranks_that_span_rows_later(data):
    rows, lines = [], []
    for rank, town in enumerate(data.towns(6, 9), 1):
        if data.later and rank == 3:
            rows.append((rows[-1][0], town, rows[-1][2]))
            lines[-1] = tr(
                f"<td rowspan=2>{rows[-1][0]}</td>",
                rows[-2][1],
                f"<td rowspan=2>{rows[-1][2]}</td>",
            )
            lines.append(tr(town))
        else:
            rows.append((str(rank), town, data.figure()))
            lines.append(tr(*rows[-1]))
    return page(table(th("Rank", "Town", "Homes"), *lines)), rows


@layout("town homes")
def header_reworded_later(data):
    rows = [(town, data.figure()) for town in data.towns()]
    header = ("Town", "Shops", "Dwellings" if data.later else "Homes")
    return page(table(th(*header), *(tr(t, data.figure(), n) for t, n in rows))), rows


@layout("month day visitors")
def calendar(data):
    month, first = data.choice(["March", "April", "May"]), data.randint(0, 6)
    rows = [(month, str(day), str(data.randint(1, 40))) for day in range(1, 29)]
    cells = [""] * first + [f"<div class=d>{day}</div><div class=n>{n}</div>" for _, day, n in rows]
    weeks = (tr(*cells[at : at + 7]) for at in range(0, len(cells), 7))
    days = th("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
    return page(table(f"<caption>{month}</caption>", days, *weeks)), rows


@layout("town year homes jobs")
def cross_table_with_two_measures(data):
    years, rows, lines = data.years()[:3], [], []
    for town in data.towns():
        own = [(town, year, data.figure(), data.maybe(data.figure(), 0.2)) for year in years]
        rows += own
        lines.append(tr(town, *(text or "–" for row in own for text in row[2:])))
    top = th("<th rowspan=2>Town</th>", *(f"<th colspan=2>{year}</th>" for year in years))
    return page(table(top, th(*["Homes", "Jobs"] * 3), *lines)), rows


@layout("town year homes jobs")
def rotated_blocks_in_one_table(data):
    years, rows, lines = data.years(), [], []
    for town in data.towns(2, 4):
        own = [(town, year, data.figure(), data.figure()) for year in years]
        rows += own
        lines.append(tr(f"<td colspan={len(years) + 1}><b>{town}</b></td>"))
        lines += [tr("Homes", *(row[2] for row in own)), tr("Cars", *(data.figure() for _ in own))]
        lines.append(tr("Jobs", *(row[3] for row in own)))
    return page(table(th("", *years), *lines)), rows


@layout("region chief town homes")
def record_with_its_own_table(data):
    rows, parts = [], []
    for region in data.regions():
        chief = data.later_maybe(f"Mr {data.choice(TOWNS)}")
        own = [(town, data.figure()) for town in data.towns(1, 4)]
        rows += [(region, chief, *row) for row in own]
        inner = table(th("Town", "Homes"), *(tr(*row) for row in own))
        parts.append(
            f"<section><h2>{region}</h2>{chief and f'<p>Chief: {chief}</p>'}{inner}</section>"
        )
    return page("".join(parts)), rows


@layout("town price")
def look_alike_list_in_a_sidebar(data):
    def cards(rows):
        return "".join(
            f"<div class=card><h4>{t}</h4><span class=p>{n}</span></div>" for t, n in rows
        )

    rows, others = ([(town, data.figure()) for town in data.towns()] for _ in range(2))
    aside = f"<aside><h3>See also</h3>{cards(others)}</aside>" if data.later else ""
    return page(f"<div class=results>{cards(rows)}</div>{aside}"), rows
