-- The views that people query. `_rows` is the Parquet segments, and `_loaded` the current parts
-- of the catalogue. unfold.py builds the same records in Python.

CREATE TABLE _parts AS
SELECT * EXCLUDE (relation), unnest(from_json(relation, '{
    "name": "VARCHAR", "kind": "VARCHAR", "fields": ["VARCHAR"], "member": "VARCHAR",
    "sheet": "VARCHAR", "columns": ["VARCHAR"], "confidence": "DOUBLE", "title": "VARCHAR",
    "place": {"cell": "VARCHAR", "xpath": "VARCHAR", "pointer": "VARCHAR", "page": "INTEGER",
              "box": ["DOUBLE"]},
    "notes": [{"kind": "VARCHAR", "text": "VARCHAR", "place": "VARCHAR"}],
    "label_fields": ["INTEGER"], "legend": "MAP(VARCHAR, VARCHAR)",
    "measures": [{
        "field": "INTEGER", "labels": ["VARCHAR"], "unit": "VARCHAR", "scale": "DOUBLE",
        "period": "VARCHAR", "aggregate": "VARCHAR", "doubt": "VARCHAR",
        "notes": [{"kind": "VARCHAR", "text": "VARCHAR", "place": "VARCHAR"}]
    }]
}'))
FROM _loaded;

CREATE TABLE _measures AS
SELECT part, n, m.field + 1 AS field, "columns"[m.field + 1] AS letters, m.labels, m.unit, m.scale,
    m.period, m.aggregate, m.doubt, m.notes, label_fields
FROM (
    SELECT part, "columns", unnest(measures) AS m, generate_subscripts(measures, 1) AS n,
        [field + 1 FOR field IN label_fields] AS label_fields
    FROM _parts
);

CREATE MACRO _source(url, sha256, fetched_at, mirror, member, sheet, cell, place) AS {
    url: url, sha256: sha256, fetched_at: fetched_at, mirror: mirror, member: member, sheet: sheet,
    cell: coalesce(cell, place.cell), xpath: place.xpath, pointer: place.pointer, page: place.page,
    box: place.box
};

CREATE VIEW relations AS
SELECT name, kind, fields, tuples, title, notes,
    _source(url, sha256, fetched_at, mirror, member, sheet, NULL, place) AS source,
    extractor, confidence
FROM _parts;

CREATE VIEW _tuples AS
SELECT p.key || '-' || r.ordinal AS id,
    p.name AS relation,
    map(p.fields, r."values") AS fields,
    _source(
        p.url, p.sha256, p.fetched_at, p.mirror, p.member, p.sheet,
        p."columns"[1] || r."row" || ':' || p."columns"[-1] || r."row", r.place
    ) AS source,
    p.extractor,
    coalesce(r.confidence, p.confidence) AS confidence,
    p.rank AS _rank, r.ordinal AS _ordinal
FROM _rows r JOIN _parts p USING (part);

CREATE VIEW tuples AS SELECT * EXCLUDE (_rank, _ordinal) FROM _tuples;

CREATE VIEW _figures AS
SELECT p.key || '-' || r.ordinal || '.' || m.n AS id,
    p.name AS relation,
    r.numbers[m.n] AS value,
    r."values"[m.field] AS raw,
    r.flags[m.n] AS flag,
    p.legend[r.flags[m.n]] AS flag_meaning,
    coalesce(
        r.labels, [text FOR text IN list_select(r."values", m.label_fields) IF text <> '']
    ) || m.labels AS labels,
    coalesce(r.unit, m.unit) AS unit,
    coalesce(r.scale, m.scale) AS scale,
    coalesce(r.period, m.period) AS period,
    coalesce(r.aggregate, m.aggregate) AS aggregate,
    p.title,
    list_concat(r.notes, m.notes, p.notes) AS notes,
    coalesce(r.doubt, m.doubt) AS doubt,
    _source(
        p.url, p.sha256, p.fetched_at, p.mirror, p.member, p.sheet,
        m.letters || r."row", coalesce(r.places[m.field], r.place)
    ) AS source,
    coalesce(r.confidence, p.confidence) AS confidence,
    p.rank AS _rank, r.ordinal AS _ordinal, m.n AS _measure
FROM _rows r JOIN _measures m USING (part) JOIN _parts p USING (part)
WHERE r.numbers[m.n] IS NOT NULL OR r.flags[m.n] IS NOT NULL;

CREATE VIEW figures AS SELECT * EXCLUDE (_rank, _ordinal, _measure) FROM _figures;
