from functools import partial

import pytest

from tests.export import engines


@pytest.fixture(scope="session")
def postgres():
    with engines.postgres_server() as connection:
        yield connection


@pytest.fixture(params=["sqlite", "duckdb", "postgres", "python", "onnx", "octave"])
def engine(request):
    return request.param


@pytest.fixture
def agrees(request, engine):
    """Asserts that a model's export answers some rows as the model does."""
    run = getattr(engines, f"run_{engine}")
    if engine == "postgres":
        run = partial(run, request.getfixturevalue("postgres"))
    return partial(engines.assert_agrees, run)
