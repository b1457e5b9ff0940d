"""The commands' `--scheduler` option: Parquet files, worked on by a Dask cluster."""

import gaintree.cluster  # noqa: F401 - names the extra to install, before Dask is imported
