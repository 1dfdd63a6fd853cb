from collections import Counter

from warehouse_crawler.cli.output import DEFAULT_WAREHOUSE, WarehouseOption
from warehouse_crawler.core.errors import WarehouseError
from warehouse_crawler.core.terminal import say
from warehouse_crawler.core.text import counted


def command(warehouse: WarehouseOption = DEFAULT_WAREHOUSE) -> None:
    """Check every hash, and that each tuple's source is in the archive."""
    from warehouse_crawler.store.verify import verify
    from warehouse_crawler.store.warehouse import Warehouse

    checked: Counter[str] = Counter()
    with Warehouse(warehouse) as store:
        for fault in verify(store, checked):
            checked["faults"] += 1
            say(fault)
    if checked["faults"]:
        raise WarehouseError(f"{warehouse} has {counted(checked['faults'], 'fault')}.")
    say(
        f"{warehouse} is sound: {counted(checked['documents'], 'document')} and "
        f"{counted(checked['tuples'], 'tuple')} checked."
    )
