import re

import pytest

from tests.helpers import ROOT, warehouse
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.recurring.config import load

SITE = '[sites.a]\nurl = "https://stats.example/"\n'


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (SITE + "bugdet = 5", "sites.a.bugdet: no such key. Did you mean budget?"),
        (SITE + "budget = -5", "sites.a.budget: -5: write a whole number"),
        (SITE + "budget = true", "sites.a.budget"),
        (SITE + 'schedule = "every day"', "sites.a.schedule: 'every day' is not a cron"),
        (SITE + 'schedule = "0 0 31 2 *"', "sites.a.schedule"),
        (SITE + "schedule = 6", "sites.a.schedule: write it as text"),
        (SITE + 'timezone = "Europe/Pariss"', "Did you mean Europe/Paris?"),
        (SITE + 'wrappers = "lost.json"', "sites.a.wrappers"),
        (SITE + 'extractors = ["tabels"]', "sites.a.extractors: there is no extractor tabels"),
        (SITE + 'extractors = "lost.py:Rules"', "lost.py: no such file"),
        (SITE + 'webhook = "https://x.example/"', "Move it above"),
        (SITE + "settings = { retry_times = 1 }", "sites.a.settings"),
        (SITE + 'allow = "\\d+"', "single quotes"),
        (SITE + 'allow = "\\bdata"', "single quotes"),
        ('warehouse = "C:\\new"\n' + SITE, "single quotes"),
        ("jobs = 0\n" + SITE, "jobs: write a whole number"),
        ('url = "https://stats.example/"', "url: this key is for one site"),
        ("[sites.a]\nbudget = 5", "sites.a: give it a url or a mirror"),
        ('[sites.a]\nmirror = "lost"', "sites.a.mirror"),
        ('[[sites]]\nurl = "https://stats.example/"', "[sites.NAME]"),
    ],
)
def test_a_mistake_is_reported_with_its_key(tmp_path, text, said):
    (tmp_path / "warehouse.toml").write_text(text)
    with pytest.raises(UsageError, match=re.escape(said)):
        load(tmp_path / "warehouse.toml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_shared_keys_apply_to_each_site_and_paths_start_at_the_file(tmp_path, encoding):
    text = f'warehouse = "données"\nbudget = 5\nschedule = "@daily"\n{SITE}budget-bytes = "1MB"\n'
    (tmp_path / "warehouse.toml").write_text(text + '[sites.b]\nmirror = "."\nbudget = 9', encoding)
    config = load(tmp_path / "warehouse.toml")
    assert config.warehouse == tmp_path / "données"
    assert [site.job.options["budget"] for site in config.sites.values()] == [5, 9]
    assert config.sites["a"].job.options["budget_bytes"] == "1MB"
    assert config.sites["b"].job.options["mirror"] == str(tmp_path)
    assert config.sites["b"].timetable.cron == "@daily"


def test_init_writes_a_file_whose_examples_are_valid_and_never_overwrites_it(tmp_path):
    warehouse("init", cwd=tmp_path)
    assert "[sites.NAME]" in warehouse("schedule", "--once", cwd=tmp_path, status=2).err
    path = tmp_path / "warehouse.toml"
    path.write_text(re.sub(r"(?m)^# (?=\w+ = |\[)", "", path.read_text()))
    (tmp_path / "models").mkdir()
    assert "exists" in warehouse("init", cwd=tmp_path, status=1).err
    assert load(path).sites["statistics-office"].job.settings == {"DOWNLOAD_TIMEOUT": 120}


def test_the_example_of_the_manual_is_valid(tmp_path):
    manual = (ROOT / "docs" / "recurring.md").read_text("utf-8")
    (tmp_path / "warehouse.toml").write_text(re.search(r"```toml(.*?)```", manual, re.DOTALL)[1])
    (tmp_path / "models").mkdir()
    site = load(tmp_path / "warehouse.toml").sites["statistics-office"]
    assert (site.timetable.cron, site.timetable.timezone) == ("0 6 * * MON", "Europe/Paris")
    assert site.job.options["extractors"] == "tables,wrappers"
