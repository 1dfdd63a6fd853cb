"""Read what a Frictionless Data Package declares of the numbers in its delimited files."""

from __future__ import annotations

import json
import posixpath
import zipfile
from collections.abc import Iterator
from typing import Any

from warehouse_crawler.core.documents import Document, FieldFormat

_DESCRIPTOR = "datapackage.json"
_LARGEST = 8 << 20  # bytes of a descriptor


def declared_formats(archive: Document) -> dict[str, dict[str, FieldFormat]]:
    """Return, by the path of each member of a ZIP file and then by field, how numbers are written.

    A descriptor that cannot be read declares nothing, and is reported when it is read as a member.
    """
    try:
        with archive.open() as stream, zipfile.ZipFile(stream) as package:
            return {
                posixpath.normpath(posixpath.join(posixpath.dirname(entry.filename), path)): fields
                for entry in package.infolist()
                if posixpath.basename(entry.filename) == _DESCRIPTOR and entry.file_size < _LARGEST
                for path, fields in _resources(json.loads(package.read(entry)))
            }
    except MemoryError:
        raise
    except Exception:  # damage shows as any error of zipfile, zlib or json, or as a wrong type
        return {}


def _resources(descriptor: dict[str, Any]) -> Iterator[tuple[str, dict[str, FieldFormat]]]:
    for resource in descriptor["resources"]:
        schema, paths = resource.get("schema"), resource.get("path", [])
        if isinstance(schema, dict):
            fields = {each["name"]: _format(each, schema) for each in schema.get("fields", ())}
            yield from ((path, fields) for path in ([paths] if isinstance(paths, str) else paths))


def _format(field: dict[str, Any], schema: dict[str, Any]) -> FieldFormat:
    missing = field.get("missingValues", schema.get("missingValues", ()))
    decimal = field.get("decimalChar") or {".": ",", ",": "."}.get(field.get("groupChar", ""))
    return FieldFormat(
        decimal if decimal in (".", ",") else None,
        frozenset(str(each["value"] if isinstance(each, dict) else each) for each in missing),
    )
