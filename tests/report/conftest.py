import pytest

from gaintree.cli import main
from tests.support import EXAMPLES, shared


@pytest.fixture
def visit(browser, request):
    """Opens a file. The test fails if the page logs anything, or asks for anything else."""
    device = getattr(request, "param", {"viewport": {"width": 1440, "height": 900}})
    page = browser.new_page(offline=True, **device)
    page.set_default_timeout(10_000)
    opened, requested, logged = [], [], []
    # Chromium's own date picker has its icon at a data: address.
    page.on("request", lambda each: each.url.startswith("data:") or requested.append(each.url))
    page.on("console", lambda message: logged.append(message.text))
    page.on("pageerror", logged.append)

    def open_file(path, fragment=""):
        opened.append(path.as_uri())
        page.goto(opened[-1] + fragment)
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
