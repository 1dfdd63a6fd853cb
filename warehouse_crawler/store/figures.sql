-- One branch of the view `figures`: figure_views.py fills it in. The join to the wide `_parts`
-- is a left one only so that it stays after the filters.
SELECT p.key || '-' || c.ordinal || '.' || c.n AS id,
    p.name AS relation,
    c.value,
    c.texts[c.field] AS raw,
    c.flag,
    p.legend[c.flag] AS flag_meaning,
    $labels AS labels,
    c.unit, c.scale, c.period, c.aggregate,
    p.title,
    list_concat(c.notes, c.measure_notes, p.notes) AS notes,
    c.doubt,
    _source(
        p.url, p.sha256, p.fetched_at, p.mirror, p.member, p.sheet,
        c.letters || c."row", coalesce(c.places[c.field], c.place)
    ) AS source,
    coalesce(c.confidence, p.confidence) AS confidence,
    p.rank AS _rank, c.ordinal AS _ordinal, c.n AS _measure, p.origin AS _origin,
    part AS _part,
    {own: c.own_labels, texts: c.texts, named: c.labels, slots: c.slots, packed: c.packed} AS _raw
FROM (
    SELECT m.* EXCLUDE (unit, scale, period, aggregate, doubt, notes), m.notes AS measure_notes,
        r.ordinal, r."values" AS texts, r.labels AS own_labels, r.notes, r."row", r.place,
        r.places, r.confidence,
        r.numbers[m.n] AS value,
        r.flags[m.n] AS flag,
        coalesce(r.unit, m.unit) AS unit,
        coalesce(r.scale, m.scale) AS scale,
        coalesce(r.period, m.period) AS period,
        coalesce(r.aggregate, m.aggregate) AS aggregate,
        coalesce(r.doubt, m.doubt) AS doubt
        $codes
    FROM $rows r JOIN $measures m USING (part)
    WHERE r.numbers[m.n] IS NOT NULL OR r.flags[m.n] IS NOT NULL
) c
LEFT JOIN _parts p USING (part)
$joins
