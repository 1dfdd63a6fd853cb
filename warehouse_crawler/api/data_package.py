"""Write a query's rows as a zipped Frictionless Data Package: a CSV file, and its description."""

from __future__ import annotations

import io
import json
import zipfile
from collections.abc import Iterator
from typing import Any, BinaryIO

import pyarrow as pa

from warehouse_crawler.api.results import QueryResults
from warehouse_crawler.core.writers import flatten, inert, write_csv
from warehouse_crawler.store.queries import distinct_names, records_of

_DATA = "data.csv"
_TYPES = {
    "integer": pa.types.is_integer,
    "number": lambda type: pa.types.is_floating(type) or pa.types.is_decimal(type),
    "boolean": pa.types.is_boolean,
    "date": pa.types.is_date,
}


def write_package(results: QueryResults[Any], out: BinaryIO) -> None:
    batches = results.stream_batches()
    columns, urls = _columns(next(batches).schema), dict[str, None]()

    def rows() -> Iterator[dict[str, Any]]:
        for batch in batches:
            for record in records_of(batch):
                if isinstance(source := record.get("source"), dict) and source.get("url"):
                    urls[str(source["url"])] = None
                yield flatten(record)

    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as package:
        data = package.open(_DATA, "w", force_zip64=True)
        with io.TextIOWrapper(data, "utf-8", "replace", newline="") as text:
            write_csv(rows(), text, list(columns))
        fields = [{"name": inert(name).strip(), "type": type} for name, type in columns.items()]
        resource = {
            "name": "data",
            "path": _DATA,
            "profile": "tabular-data-resource",
            "format": "csv",
            "encoding": "utf-8",
            "dialect": {"delimiter": ",", "lineTerminator": "\n", "skipInitialSpace": False},
            "schema": {"fields": fields},
        }
        descriptor = {"name": "export", "profile": "tabular-data-package", "resources": [resource]}
        if urls:  # a path may not lead to a local file
            descriptor["sources"] = [
                {"title": url, "path": url} if url.startswith("http") else {"title": url}
                for url in urls
            ]
        package.writestr("datapackage.json", json.dumps(descriptor, indent=1) + "\n")


def _columns(schema: pa.Schema) -> dict[str, str]:
    """Return the Table Schema type of each column, as :func:`flatten` lays them out."""
    types: dict[str, pa.DataType] = {}
    for name, type in zip(distinct_names(schema.names), schema.types, strict=True):
        is_source = name == "source" and pa.types.is_struct(type)
        types |= {each.name: each.type for each in type} if is_source else {name: type}
    return {
        name: next((called for called, fits in _TYPES.items() if fits(type)), "string")
        for name, type in types.items()
    }
