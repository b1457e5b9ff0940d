"""Lets `python -m gaintree` stand for the `gaintree` command."""

import sys

from gaintree.cli import main

sys.exit(main())
