import pytest

from gaintree.cli import main


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails if the page logs anything, or asks for anything else."""
    page = browser.new_page(viewport={"width": 1440, "height": 900}, offline=True)
    page.set_default_timeout(10_000)
    opened, requested, logged = [], [], []
    # Chromium's own date picker has its icon at a data: address.
    page.on("request", lambda each: each.url.startswith("data:") or requested.append(each.url))
    page.on("console", lambda message: logged.append(message.text))
    page.on("pageerror", logged.append)

    def open_file(path):
        opened.append(path.as_uri())
        page.goto(opened[-1])
        return page

    yield open_file
    page.close()
    assert (requested, logged) == (opened, [])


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
