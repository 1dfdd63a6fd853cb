from warehouse_crawler import api
from warehouse_crawler.cli.output import DEFAULT_WAREHOUSE, WarehouseOption
from warehouse_crawler.core.errors import WarehouseError
from warehouse_crawler.core.terminal import say
from warehouse_crawler.core.text import counted


def command(warehouse: WarehouseOption = DEFAULT_WAREHOUSE) -> None:
    """Check every hash, and that each tuple's source is in the archive."""
    with api.open(warehouse) as opened:
        checked = opened.verify(tell=say)
    if checked.faults:
        raise WarehouseError(f"{warehouse} has {counted(len(checked.faults), 'fault')}.")
    say(
        f"{warehouse} is sound: {counted(checked.documents, 'document')} and "
        f"{counted(checked.tuples, 'tuple')} checked."
    )
