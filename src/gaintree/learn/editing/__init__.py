"""Changes a finished tree by hand, or counts it on new rows."""
