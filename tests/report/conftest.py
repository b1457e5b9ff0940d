from functools import cache

import pytest

from gaintree.cli import main
from tests.support import EXAMPLES, shared

DEVICES = {
    "desktop": {"viewport": {"width": 1440, "height": 900}},
    "phone": {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True},
}


@pytest.fixture(scope="module")
def tabs(browser):
    """A tab for each device, with what it has asked for and logged. A new one is slow to start."""

    @cache
    def tab(device):
        page, events = browser.new_page(offline=True, **DEVICES[device]), []
        page.set_default_timeout(10_000)
        # Chromium's own date picker has its icon at a data: address.
        page.on("request", lambda each: each.url.startswith("data:") or events.append(each.url))
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", events.append)
        return page, events

    return tab


@pytest.fixture
def visit(tabs, request):
    """Opens a file. The test fails if the page logs anything, or asks for anything else."""
    (page, events), opened = tabs(getattr(request, "param", "desktop")), []
    events.clear()

    def open_file(path, fragment=""):
        # A new query loads the file afresh, even if the last test left it open.
        opened.append(f"{path.as_uri()}?{request.node.originalname}")
        page.goto(opened[-1] + fragment)
        return page

    yield open_file
    assert events == opened


@pytest.fixture
def write(tmp_path):
    """Runs `gaintree report` on a file or a frame, and gives the page's path."""

    def report(table, *options):
        if hasattr(table, "write_csv"):
            table.write_csv(tmp_path / "table.csv")
            table = tmp_path / "table.csv"
        page = tmp_path / "report.html"
        assert main(["report", str(table), "-o", str(page), "--folds", "2", *options]) == 0
        return page

    return report


@pytest.fixture(scope="session")
def pages(tmp_path_factory):
    """Reports that several tests read, by name. Each is written once."""
    folder, churn = tmp_path_factory.mktemp("pages"), EXAMPLES / "churn.csv"

    def page(name):
        if not (path := folder / f"{name}.html").exists():
            table, *options = {
                "lenses": lambda: [EXAMPLES / "lenses.csv", "-a", "id3"],
                "churn": lambda: [churn, "--test", churn, "--class-weight", "balanced"],
                "soybean": lambda: [shared("datasets", "soybean.csv"), "-a", "cart"],
            }[name]()
            assert main(list(map(str, ["report", table, *options, "--folds=2", "-o", path]))) == 0
        return path

    return page
