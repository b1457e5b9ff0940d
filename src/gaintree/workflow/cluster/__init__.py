"""Parquet files or a Dask DataFrame, worked on by a cluster."""

import gaintree.cluster  # noqa: F401 - names the extra to install, before Dask is imported
