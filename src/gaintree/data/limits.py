"""The largest tables that gaintree accepts. Anything past these is refused before learning."""

MAX_COLUMNS = 100_000
MAX_CLASSES = 1_000
MAX_LEVELS = 5_000_000
# A sparse matrix is read as a dense one, so its empty cells count too.
MAX_SPARSE_CELLS = 250_000_000
