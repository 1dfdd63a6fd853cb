import json

from warehouse_crawler.store import schedules
from warehouse_crawler.store.warehouse import Warehouse


def configure(folder, sites, **shared):
    keys = {"schedule": "@yearly", "delay": 0} | shared
    lines = [f"{key} = {json.dumps(value)}" for key, value in keys.items()]
    lines += [f'[sites.{name}]\nurl = "{url}"' for name, url in sites.items()]
    (folder / "warehouse.toml").write_text("\n".join(lines))


def make_due(store, name):
    with Warehouse(store.folder) as warehouse:
        state = schedules.load(warehouse)[name]
        schedules.save(warehouse, name, state | {"last_run": "2020-06-01T00:00:00Z"})
