"""Small servers that answer as each kind of portal does, for the `web` fixture.

Each takes the site and returns a function from a path and its parameters to a reply. They cap
their pages in silence, as real ones may.
"""

import json
import math
from urllib.parse import parse_qsl, unquote

from tests.web import Reply, page, table

CHANGED = "2024-03-01T10:00:00"
SHELL = '<div id="app"></div><script src="/assets/app.js"></script>'


def as_json(value):
    return Reply(json.dumps(value).encode(), "application/json")


def serve(web, api, text=SHELL):
    def fallback(hit):
        path, _, query = hit.path.partition("?")
        asked = dict(parse_qsl(query, keep_blank_values=True))
        return api(unquote(path), asked | {"body": hit.body}) or Reply(b"Not found", status=404)

    web.routes["/"], web.fallback = page(text=text), fallback


def ckan(web, dates, root=""):
    """Serve a dataset for each date, which a test may change."""

    def api(path, asked):
        if path == f"{root}/api/3/action/package_search":
            start = int(asked.get("start", 0))
            results = [
                {
                    "title": f"Set {n}",
                    "license_title": "CC BY 4.0",
                    "notes": "<p>Ferries &amp; barges</p>",
                    "resources": [
                        {"url": f"{web.url[:-1]}{root}/get/{n}", "last_modified": dates[n]},
                        {"url": f"{web.url}map", "format": "WMS"},
                    ],
                }
                for n in range(len(dates))[start : start + 2]
            ]
            return as_json({"success": True, "result": {"count": len(dates), "results": results}})
        if path.startswith(f"{root}/get/"):
            n = int(path.rpartition("/")[2])
            return table(f"{n}{dates[n][:4]}")
        return None

    serve(web, api, f'<meta name="generator" content="ckan 2.11"><a href="{root}/dataset/">All</a>')


def rows(count, first=0):
    lines = "".join(f"Area {n},{n}\n" for n in range(first, count))
    return Reply(f"area,people\n{lines}".encode(), "text/csv")


def socrata(web, text="Powered by Socrata", export=True):
    def api(path, asked):
        if path == "/api/catalog/v1":
            found = [
                {"resource": {"id": id, "type": kind, "name": id}, "metadata": {"domain": domain}}
                for id, kind, domain in [
                    ("aaaa-0001", "dataset", "127.0.0.1"),
                    ("aaaa-0002", "chart", "127.0.0.1"),
                    ("aaaa-0003", "dataset", "elsewhere.example"),
                    ("aaaa-0004", "dataset", "127.0.0.1"),
                ]
            ]
            offset = int(asked.get("offset", 0))
            return as_json({"results": found[offset : offset + 2], "resultSetSize": len(found)})
        if path.startswith("/resource/"):
            offset, limit = int(asked.get("$offset", 0)), int(asked.get("$limit", 1000))
            return rows(min(2500, offset + min(limit, 2000)), offset)
        return rows(2500) if export and path.endswith("/rows.csv") else None

    serve(web, api, text)


def opendatasoft(web):
    """Only version 2.0 answers."""

    def api(path, asked):
        if path == "/api/v2/catalog/datasets":
            n = int(asked.get("offset", 0))
            metas = {"default": {"title": f"Set {n}", "data_processed": CHANGED}}
            dataset = {"dataset_id": f"set-{n}", "has_records": n != 1, "metas": metas}
            return as_json({"total_count": 3, "datasets": [{"dataset": dataset}]})
        return table(path) if path.endswith("/exports/csv") else None

    serve(web, api, '<html ng-app="ods.core">')


def arcgis(web):
    item = f"{web.url}api/download/v1/items/0a1b"

    def api(path, asked):
        if path == "/api/feed/dcat-us/1.1.json":
            exports = [
                {"format": kind.upper(), "accessURL": f"{item}/{kind}?layers=0"}
                for kind in ("geojson", "csv", "shapefile")
            ]
            service = {"format": "ArcGIS GeoServices REST API", "accessURL": "/a/FeatureServer"}
            datasets = [
                {"title": "Trees", "distribution": [service, *exports]},
                {"title": "Wells", "distribution": [service]},
            ]
            return as_json({"@type": "dcat:Catalog", "dataset": datasets})
        if path == "/a/FeatureServer":
            return as_json({"layers": [{"id": 0, "name": "All", "subLayerIds": [1]}, {"id": 1}]})
        if path == "/a/FeatureServer/1/query":
            n = int(asked.get("resultOffset", 0))
            features = [{"type": "Feature", "geometry": None, "properties": {"depth": n}}]
            more = {"properties": {"exceededTransferLimit": n == 0}}
            return as_json({"type": "FeatureCollection", "features": features, **more})
        return table() if path.startswith("/api/download/") else None

    serve(web, api, '<script src="/opendata-ui/assets/vendor.js"></script>')


CODES = {"Region": ["N", "S", "E"], "Year": ["2021", "2022", "2023"]}
MOST_CELLS = 6


def _cube(chosen):
    chosen = {name: CODES[name] if codes == ["*"] else codes for name, codes in chosen.items()}
    if math.prod(map(len, chosen.values())) > MOST_CELLS:
        return Reply(b"Too many cells", status=403)
    values = [int(y) + ord(r) * 10_000 for r in chosen["Region"] for y in chosen["Year"]]
    return as_json(_json_stat({name: chosen[name] for name in CODES}) | {"value": values})


def _json_stat(codes):
    return {
        "version": "2.0",
        "class": "dataset",
        "label": "People",
        "id": list(codes),
        "size": list(map(len, codes.values())),
        "role": {"time": ["Year"]},
        "dimension": {name: {"category": {"index": each}} for name, each in codes.items()},
    }


def pxweb_1(web):
    def api(path, asked):
        path = path.removeprefix("/stat/api/v1/en/")
        if path == "db/people/t1.px" and asked["body"]:
            query = json.loads(asked["body"])["query"]
            return _cube({each["code"]: each["selection"]["values"] for each in query})
        variables = [{"code": c, "values": v, "time": c == "Year"} for c, v in CODES.items()]
        answers = {
            "": {"maxValues": MOST_CELLS} if "config" in asked else [{"dbid": "db", "text": "All"}],
            "db": [{"id": "people", "type": "l", "text": "Population"}],
            "db/people": [{"id": "t1.px", "type": "t", "text": "People", "updated": CHANGED}],
            "db/people/t1.px": {"title": "People", "variables": variables},
        }
        return as_json(answers[path]) if path in answers else None

    serve(web, api, '<a href="/stat/pxweb/en/db/">Database</a>')


def pxweb_2(web):
    def api(path, asked):
        if path == "/api/v2/tables/T1/data":
            return _cube({name: asked[f"valueCodes[{name}]"].split(",") for name in CODES})
        number = int(asked.get("pageNumber", 1))
        tables = [{"id": f"T{number - 1}", "label": "People", "updated": CHANGED}]
        answers = {
            "/api/v2/config": {"maxDataCells": MOST_CELLS, "license": "CC0"},
            "/api/v2/tables": {"tables": tables, "page": {"pageNumber": number, "totalPages": 2}},
            "/api/v2/tables/T1/metadata": _json_stat(CODES),
        }
        return as_json(answers[path]) if path in answers else None

    serve(web, api, f"<title>PxWeb</title>{SHELL}")


def sdmx_structures(more=""):
    schemas = "http://www.sdmx.org/resources/sdmxml/schemas/v2_1"
    text = f"""<?xml version="1.0"?><m:Structure xmlns:m="{schemas}/message"
    xmlns:s="{schemas}/structure" xmlns:c="{schemas}/common"><m:Structures><s:Dataflows>
    <s:Dataflow id="JOBS" agencyID="XX" version="1.0"><c:Annotations><c:Annotation>
    <c:AnnotationTitle>{CHANGED}</c:AnnotationTitle><c:AnnotationType>UPDATE_DATA</c:AnnotationType>
    </c:Annotation></c:Annotations><c:Name xml:lang="fr">Emplois</c:Name>
    <c:Name xml:lang="en">Jobs</c:Name><s:Structure/></s:Dataflow></s:Dataflows>{more}
    </m:Structures></m:Structure>"""
    return Reply(text.encode(), "application/vnd.sdmx.structure+xml")


def sdmx(web):
    codes = '<s:Codelists><s:Codelist id="AREA"><s:Code id="N"/></s:Codelist></s:Codelists>'
    answers = {
        "/sdmx/rest/dataflow/all/all/latest": sdmx_structures(),
        "/sdmx/rest/dataflow/XX/JOBS/1.0": sdmx_structures(codes),
        "/sdmx/rest/data/JOBS": table(),
    }
    serve(web, lambda path, _: answers.get(path), f"SDMX: <code>{web.url}sdmx/rest/</code>")


def hydra(web):
    """Two pages of DCAT, in RDF/XML and then in Turtle."""
    first = f"""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
    xmlns:dcat="http://www.w3.org/ns/dcat#" xmlns:dct="http://purl.org/dc/terms/"
    xmlns:hydra="http://www.w3.org/ns/hydra/core#"><dcat:Catalog><dcat:dataset><dcat:Dataset>
    <dct:title>Births</dct:title><dcat:distribution rdf:resource="d1"/></dcat:Dataset>
    </dcat:dataset></dcat:Catalog><dcat:Distribution rdf:about="d1">
    <dcat:downloadURL rdf:resource="get/1"/><dct:license rdf:resource="https://licence.example/"/>
    </dcat:Distribution><hydra:PagedCollection><hydra:nextPage>{web.url}second</hydra:nextPage>
    </hydra:PagedCollection></rdf:RDF>"""
    second = """@prefix dcat: <http://www.w3.org/ns/dcat#> .
    @prefix dct: <http://purl.org/dc/terms/> .
    <set> a dcat:Dataset; dct:title "Deaths"@en;
    dcat:distribution [ dcat:accessURL <get/2>; dcat:mediaType "text/csv" ] ."""
    answers = {
        "/catalog": Reply(first.encode(), "application/rdf+xml"),
        "/second": Reply(second.encode(), "text/turtle"),
        "/get/1": table(1),
        "/get/2": table(2),
    }
    link = '<link rel="alternate" type="application/rdf+xml" href="/catalog">'
    serve(web, lambda path, _: answers.get(path), link)
