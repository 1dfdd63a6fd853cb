-- The views that people query. `_rows` is the Parquet segments, and `_loaded` the current parts
-- of the catalogue. unfold.py builds the same records in Python.

CREATE TABLE _parts AS
SELECT * EXCLUDE (relation, links),
    {url: url, sha256: sha256, fetched_at: fetched_at, mirror: mirror,
        member: relation ->> 'member', sheet: relation ->> 'sheet'} AS origin,
    unnest(from_json(relation, '{
    "name": "VARCHAR", "kind": "VARCHAR", "fields": ["VARCHAR"], "member": "VARCHAR",
    "sheet": "VARCHAR", "columns": ["VARCHAR"], "confidence": "DOUBLE", "title": "VARCHAR",
    "place": {"cell": "VARCHAR", "xpath": "VARCHAR", "pointer": "VARCHAR", "page": "INTEGER",
              "box": ["DOUBLE"]},
    "notes": [{"kind": "VARCHAR", "text": "VARCHAR", "place": "VARCHAR"}],
    "label_fields": ["INTEGER"], "legend": "MAP(VARCHAR, VARCHAR)",
    "dimension_fields": "MAP(VARCHAR, INTEGER)", "corrected": "VARCHAR",
    "findings": [{"check": "VARCHAR", "message": "VARCHAR", "figures": "BIGINT",
                  "doubted": "BOOLEAN", "remedy": "VARCHAR"}],
    "measures": [{
        "field": "INTEGER", "labels": ["VARCHAR"], "unit": "VARCHAR", "scale": "DOUBLE",
        "period": "VARCHAR", "aggregate": "VARCHAR", "doubt": "VARCHAR", "confidence": "DOUBLE",
        "unit_kind": "VARCHAR", "period_start": "VARCHAR", "period_end": "VARCHAR",
        "measure": "VARCHAR", "dimensions": "MAP(VARCHAR, VARCHAR)",
        "area": {"id": "VARCHAR", "name": "VARCHAR", "kind": "VARCHAR"},
        "notes": [{"kind": "VARCHAR", "text": "VARCHAR", "place": "VARCHAR"}]
    }]
}'))
FROM _loaded;

-- A row for each link to a dictionary. `_code_maps` has each {code: label} as JSON.
CREATE TABLE _links AS
SELECT part, n, l.* REPLACE (l.field + 1 AS field, hash(l.codes) AS codes)
FROM (
    SELECT part, unnest(each) AS l, generate_subscripts(each, 1) AS n
    FROM (
        SELECT part, from_json(links, '[{
            "column": "VARCHAR", "field": "INTEGER", "name": "VARCHAR", "kind": "VARCHAR",
            "confidence": "DOUBLE", "evidence": ["VARCHAR"], "codes": "VARCHAR",
            "separator": "VARCHAR", "component": "INTEGER", "echoed": "BOOLEAN",
            "dictionary": {
                "url": "VARCHAR", "sha256": "VARCHAR", "fetched_at": "VARCHAR",
                "mirror": "VARCHAR", "member": "VARCHAR", "sheet": "VARCHAR", "cell": "VARCHAR",
                "xpath": "VARCHAR", "pointer": "VARCHAR", "page": "INTEGER", "box": ["DOUBLE"]
            }
        }]') AS each
        FROM _loaded WHERE links IS NOT NULL
    )
)
WHERE l.kind <> 'doubtful';

CREATE TABLE _maps AS
SELECT hash(key) AS codes, from_json(codes, '"MAP(VARCHAR, VARCHAR)"') AS labels FROM _code_maps;

CREATE TABLE _codes AS
SELECT codes, unnest(map_keys(labels)) AS code, unnest(map_values(labels)) AS label FROM _maps;

CREATE TABLE _shown AS
SELECT part, list(
    {slot: slot, field: field, codes: codes, separator: separator, component: component}
    ORDER BY slot
) AS shown
FROM (
    SELECT *, row_number() OVER (PARTITION BY part ORDER BY n) AS slot
    FROM _links WHERE field IS NOT NULL AND NOT echoed
)
GROUP BY part;

CREATE TABLE _measures AS
SELECT p.part, p.n, m.field + 1 AS field, letters,
    CASE WHEN named.label IS NULL THEN m.labels ELSE m.labels || [named.label] END AS labels,
    m.unit, m.scale, m.period, m.aggregate, m.doubt, m.notes, label_fields,
    m.confidence, m.unit_kind, m.period_start, m.period_end, m.measure, m.dimensions, m.area,
    coalesce(shown, []) AS shown, coalesce(len(shown), 0) AS slots,
    coalesce([1 FOR s IN shown IF s.separator <> ''] <> [], false) AS packed
FROM (
    SELECT part, unnest(measures) AS m, generate_subscripts(measures, 1) AS n,
        unnest(["columns"[each.field + 1] FOR each IN measures]) AS letters,
        unnest([fields[each.field + 1] FOR each IN measures]) AS header,
        [field + 1 FOR field IN label_fields] AS label_fields
    FROM _parts
) p
LEFT JOIN _shown USING (part)
LEFT JOIN (
    SELECT part, code, label FROM _links JOIN _codes USING (codes) WHERE field IS NULL
) named ON named.part = p.part AND named.code = header;

CREATE MACRO _picked(texts, positions) AS
    [text FOR text IN list_select(texts, positions) IF text <> ''];

CREATE MACRO _members(fields, texts) AS map_from_entries([
    (each.key, texts[each.value + 1]) FOR each IN map_entries(fields) IF texts[each.value + 1] <> ''
]);

CREATE MACRO _beside(own, codes, decoded) AS flatten([
    [text] || [
        label FOR label, slot IN decoded
        IF label <> '' AND codes[slot] = text AND list_position(own, text) = place
    ]
    FOR text, place IN own
]);

CREATE MACRO _source(url, sha256, fetched_at, mirror, member, sheet, cell, place) AS {
    url: url, sha256: sha256, fetched_at: fetched_at, mirror: mirror, member: member, sheet: sheet,
    cell: coalesce(cell, place.cell), xpath: place.xpath, pointer: place.pointer, page: place.page,
    box: place.box
};

CREATE VIEW relations AS
SELECT name, kind, fields, tuples, title, notes,
    _source(url, sha256, fetched_at, mirror, member, sheet, NULL, place) AS source,
    extractor, confidence, findings, corrected
FROM _parts;

CREATE VIEW dictionaries AS
SELECT _source(url, sha256, fetched_at, mirror, member, sheet, NULL, place) AS source,
    p.name AS relation, l."column", l.dictionary, l.name AS list, labels AS codes, l.kind,
    l.confidence, l.evidence
FROM _links l JOIN _parts p USING (part) JOIN _maps USING (codes)
ORDER BY p.rank, l.n;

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
    p.rank AS _rank, r.ordinal AS _ordinal, part AS _part, p.origin AS _origin
FROM _rows r JOIN _parts p USING (part);

CREATE VIEW tuples AS SELECT * EXCLUDE (_rank, _ordinal, _part, _origin) FROM _tuples;
