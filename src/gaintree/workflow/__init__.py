"""From a file or table to a fit, its scores and its report. Python and the commands share this."""
