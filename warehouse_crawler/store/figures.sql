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
    CASE
        WHEN p.dimension_fields IS NULL THEN NULL
        WHEN c.scale IS NULL THEN c.value
        ELSE printf('%.15g', c.value * c.scale)::DOUBLE
    END AS amount,
    c.unit_kind, c.period_start, c.period_end, c.measure,
    CASE WHEN p.dimension_fields IS NOT NULL THEN map_concat(
        _members(p.dimension_fields, c.texts), c.own_dimensions, c.dimensions
    ) END AS dimensions,
    p.corrected, c.area, _series(part, c.ordinal, c.n) AS series,
    p.rank AS _rank, c.ordinal AS _ordinal, c.n AS _measure, p.origin AS _origin,
    part AS _part,
    -- For prefilters.py. DuckDB would read all the fields of a struct to test one.
    c._own_area, c._own_period, c._own_period_start, c._own_period_end, c._own_measure,
    c._own_unit, c._own_unit_kind, c.own_dimensions AS _own_dimensions,
    c.dimensions AS _measure_dimensions, p.dimension_fields AS _dimension_fields,
    c.texts AS _texts,
    {own: c.own_labels, named: c.labels, slots: c.slots, packed: c.packed} AS _raw
FROM (
    SELECT m.* EXCLUDE (
            unit, scale, period, aggregate, doubt, notes, confidence, unit_kind, period_start,
            period_end, measure, area
        ),
        m.notes AS measure_notes,
        r.ordinal, r."values" AS texts, r.labels AS own_labels, r.notes, r."row", r.place,
        r.places, r.dimensions AS own_dimensions,
        r.area AS _own_area, r.period AS _own_period, r.period_start AS _own_period_start,
        r.period_end AS _own_period_end, r.measure AS _own_measure, r.unit AS _own_unit,
        r.unit_kind AS _own_unit_kind,
        coalesce(r.confidences[m.n], r.confidence, m.confidence) AS confidence,
        coalesce(r.unit_kind, m.unit_kind) AS unit_kind,
        coalesce(r.period_start, m.period_start) AS period_start,
        coalesce(r.period_end, m.period_end) AS period_end,
        coalesce(r.measure, m.measure) AS measure,
        coalesce(r.area, m.area) AS area,
        r.numbers[m.n] AS value,
        r.flags[m.n] AS flag,
        coalesce(r.unit, m.unit) AS unit,
        coalesce(r.scale, m.scale) AS scale,
        coalesce(r.period, m.period) AS period,
        coalesce(r.aggregate, m.aggregate) AS aggregate,
        coalesce(r.doubts[m.n], r.doubt, m.doubt) AS doubt
        $codes
    FROM $rows r JOIN $measures m USING (part)
    WHERE r.numbers[m.n] IS NOT NULL OR r.flags[m.n] IS NOT NULL
) c
LEFT JOIN _parts p USING (part)
$joins
