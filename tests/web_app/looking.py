from axe_playwright_python.sync_playwright import Axe

PHONE = {"width": 375, "height": 700}
# An archived page is its publisher's work, and runs no script.
_OPTIONS = {"resultTypes": ["violations"], "iframes": False}


def accessible(tab):
    """Assert that axe-core finds no fault in the page, and that it fits a phone's width."""
    faults = Axe().run(tab, options=_OPTIONS).response["violations"]
    assert [(each["id"], each["nodes"][0]["html"]) for each in faults] == []
    size = tab.viewport_size
    tab.set_viewport_size(PHONE)
    assert tab.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    tab.set_viewport_size(size)
