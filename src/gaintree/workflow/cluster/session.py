"""Connects to a cluster, and opens the files that it is to read."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import dask.config
import dask.dataframe as dd
import pyarrow as pa
from distributed import Client, KilledWorker, LocalCluster

from gaintree.data.reading.options import FileOptions
from gaintree.data.reading.parquet import ROW_LABELS
from gaintree.data.series import Native
from gaintree.data.tables import TableLike, is_dask, is_path
from gaintree.errors import DataError, GaintreeError, ParameterError
from gaintree.messages import Message, Option
from gaintree.options import values_of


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
def table_on_cluster(scheduler: str | None, data: TableLike, file: FileOptions) -> Iterator[Native]:
    """Parquet files as a Dask DataFrame, while the scheduler's client or the current one is on."""
    for name in values_of(file, FileOptions):
        raise ParameterError(read_as_typed(name))
    if not is_path(data) and not is_dask(data):
        raise ParameterError(
            "{option} takes Parquet files or a Dask DataFrame. Drop it for this table.",
            option=Option("scheduler"),
        )
    with ExitStack() as stack:
        # Otherwise dates, and booleans with blanks, would become text.
        stack.enter_context(dask.config.set({"dataframe.convert-string": False}))
        try:
            table = data if is_dask(data) else _open(str(data))
            if scheduler is not None:
                stack.enter_context(_connect(scheduler, stack))
            yield table
        except pa.ArrowException as error:
            raise DataError(
                "A cluster needs sound Parquet files with the same columns: {cause}",
                cause=str(error),
            ) from None
        except KilledWorker:
            raise GaintreeError(
                "The workers keep dying, most likely for lack of memory. "
                "Give them more, or write the table as smaller files."
            ) from None


def read_as_typed(name: str) -> Message:
    """The refusal of an option that would change a cell."""
    return Message(
        "On a cluster, a table is read as it is typed. Drop {option}.", option=Option(name)
    )


def _open(path: str) -> Native:
    table = dd.read_parquet(path, index=False, dtype_backend="pyarrow")
    if not (names := [name for name in table.columns if not ROW_LABELS.fullmatch(name)]):
        raise DataError(
            "There is no Parquet table at {path}. Check the path or the pattern.", path=path
        )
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
            "No Dask scheduler answers at {address!r}. Give its address, such as "
            "tcp://HOST:8786, or 'local'.",
            address=scheduler,
        ) from None
