"""Answers each JSON row on standard input. Usage: python serve.py MODEL."""

# ruff: noqa: INP001, T201 - a script, which prints

import json
import sys

import gaintree

tree = gaintree.load(sys.argv[1])
for line in sys.stdin:
    print(tree.predict_one(json.loads(line)), flush=True)
