import gc
import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support import library, program

os.environ.pop("GAINTREE_LANG", None)

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="module")
def browser():
    executable = program("chromium")
    with library("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=QUIET)


def pytest_collection_finish():
    # The cycle collector would otherwise pass over every library and test, again and again.
    gc.freeze()
    gc.set_threshold(50_000)
