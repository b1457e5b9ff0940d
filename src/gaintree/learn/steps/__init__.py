"""Works out, as plain records, why a fitted tree's nodes are what they are."""

from gaintree.learn.steps.replay import work_out

__all__ = ["work_out"]
