"""Learns the in-memory tree from a Dask DataFrame. This package only moves work to the rows."""

from importlib.util import find_spec

from gaintree.errors import MissingExtraError
from gaintree.messages import Message

if not all(map(find_spec, ("dask", "distributed", "pandas", "pyarrow"))):
    raise MissingExtraError(purpose=Message("Working on a cluster"), extra="dask")
