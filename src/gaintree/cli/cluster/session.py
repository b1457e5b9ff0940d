"""Connects to a cluster, and opens the files that it is to read."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import dask.config
import dask.dataframe as dd
import pyarrow as pa
from distributed import Client, KilledWorker, LocalCluster

from gaintree.cli.reading_options import FileOptions
from gaintree.data.series import Native
from gaintree.errors import DataError, GaintreeError, ParameterError

# Where pandas and Dask store row labels that have no name.
_ROW_LABELS = ("__index_level_", "__null_dask_index__")


def local_cluster(**options: object) -> LocalCluster:
    """Worker processes on this machine, which listen on loopback only."""
    return LocalCluster(
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.CRITICAL,
        **options,
    )


@contextmanager
def table_on_cluster(scheduler: str, data: Path, file: FileOptions) -> Iterator[Native]:
    """The Parquet files as a Dask DataFrame, while a client is connected."""
    if file != FileOptions():
        raise ParameterError(
            "With --scheduler, DATA is Parquet and is read as it is typed. "
            "Drop the options under 'Reading the file'."
        )
    with ExitStack() as stack:
        # Otherwise dates, and booleans with blanks, would become text.
        stack.enter_context(dask.config.set({"dataframe.convert-string": False}))
        try:
            table = _open(data)
            stack.enter_context(_connect(scheduler, stack))
            yield table
        except pa.ArrowException as error:
            raise DataError(
                f"--scheduler needs sound Parquet files with the same columns: {error}"
            ) from None
        except KilledWorker:
            raise GaintreeError(
                "The workers keep dying, most likely for lack of memory. "
                "Give them more, or write the table as smaller files."
            ) from None


def _open(data: Path) -> Native:
    table = dd.read_parquet(str(data), index=False, dtype_backend="pyarrow")
    if not (names := [name for name in table.columns if not name.startswith(_ROW_LABELS)]):
        raise DataError(f"There is no Parquet table at {data}. Check the path or the pattern.")
    return table[names]


def _connect(scheduler: str, stack: ExitStack) -> Client:
    if scheduler == "local":
        client = Client(stack.enter_context(local_cluster()))
        # These workers share our standard error, and would warn once for each partition.
        client.run(warnings.simplefilter, "ignore", UserWarning)
        return client
    try:
        return Client(scheduler)
    except (OSError, ValueError):
        raise ParameterError(
            f"No Dask scheduler answers at {scheduler!r}. Give its address, such as "
            "tcp://HOST:8786, or 'local'."
        ) from None
