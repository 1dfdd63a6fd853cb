"""Judge whole figures against labelled ones, in this process: quicker than scoring from outside.

    python benchmarks/whole_figures.py SHARED [FOLDER...] [--only TEXT]

SHARED has bench/whole.py, whose rules are used. Each FOLDER has whole/truth.jsonl and whole/files;
the default is SHARED/data.
"""

import argparse
import json
import sys
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from warehouse_crawler import tables
from warehouse_crawler.core import unfold
from warehouse_crawler.core.errors import WarehouseError
from warehouse_crawler.core.relations import Extracted
from warehouse_crawler.documents import Document
from warehouse_crawler.formats.filetypes import sniff

ORIGIN = unfold.Origin("key", "file:///", "0" * 64, "2024-01-01T00:00:00Z", "tables@0")


def rules_in(shared: Path):
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(shared / "bench"))
    import whole

    return whole


def _near(batch, cells):
    """Drop the tuples that cannot hold one of the cells, since unfolding them is slow."""
    if None in cells:
        return batch
    if "row" in batch.schema.names:
        rows = [int(cell.lstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ")) for cell in cells]
        return batch.filter(np.isin(batch["row"].to_numpy(), rows))
    places = pc.struct_field(batch["place"], "cell").to_pylist()
    return batch.filter([place is None or place in cells for place in places])


def judged(rules, folder: Path, only: str = ""):
    """Yield each labelled cell, with the figure that is read there, if any."""
    sheets = defaultdict(list)
    for line in (folder / "whole/truth.jsonl").read_text(encoding="utf-8").splitlines():
        if (fact := json.loads(line)) and only in f"{fact['publisher']} {fact['file']}":
            sheets[fact["file"], fact["sheet"]].append(fact)
    for (name, sheet), facts in sheets.items():
        document = replace(Document.from_argument(folder / "whole/files" / name), sheet=sheet)
        cells, figures = {fact.get("cell") for fact in facts}, []
        try:
            for found in tables.extract(document, sniff(document).type):
                if isinstance(found, Extracted):
                    near = (_near(batch, cells) for batch in found.batches)
                    figures += unfold.figures(ORIGIN, found.relation, near)
        except WarehouseError as error:
            print(name, error, file=sys.stderr)
        for fact in facts:
            yield fact, next((each for each in figures if rules._stands_at(each, fact)), None)


def report(rules, pairs) -> None:
    count = Counter()
    for fact, figure in pairs:
        where = f"{fact['file']} {fact['sheet'] or ''}!{fact.get('cell') or fact.get('value')}"
        doubt = figure and figure["doubt"]
        if fact.get("not_a_figure"):
            if figure and figure["value"] is not None:
                count["no figure, but given"] += 1
                print(f"{where}: {fact['text']} is no figure")
            continue
        amiss = rules.faults(figure, fact)
        silent = rules._silent(figure, amiss)
        count["silent" if silent else "amiss" if amiss else "doubted" if doubt else "right"] += 1
        count["all"] += 1
        if amiss.get("value") == rules.MISSING:
            print(f"{where}: no figure")
            continue
        for aspect, fault in amiss.items():
            ours, theirs = ("unit_kind", "unit") if aspect == "percent" else (aspect, aspect)
            got = str(figure[theirs])[:200]
            print(f"{where}: {aspect} {fault}{' IN SILENCE' * silent}: {fact[ours]}, got {got}")
        if doubt and not amiss:
            print(f"{where}: right, but doubted: {doubt}")
    points = count["right"] + count["doubted"] / 2 - 2 * count["silent"]
    score = (points - count["no figure, but given"]) / max(count["all"], 1)
    print(f"score {score:.3f}: {dict(count)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--only", default="")
    args = parser.parse_args()
    rules = rules_in(args.shared)
    for folder in args.folders or [args.shared / "data"]:
        report(rules, judged(rules, folder, args.only))


if __name__ == "__main__":
    main()
