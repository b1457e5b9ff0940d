"""What differs between SQL engines, beyond the quoting that SQLGlot knows."""

from dataclasses import dataclass

from gaintree.errors import ParameterError


@dataclass(frozen=True)
class Dialect:
    """Templates in which `{}` is a column or a literal, and an engine's limits.

    Attributes:
        name: As SQLGlot knows it.
        number: A column as a double, so that a float32 or decimal one is compared as the tree does.
        is_nan: Whether a column holds NaN. Empty if the engine has no NaN.
        text: A column as text that compares exactly, whatever its collation.
        date: A column as a date.
        time: A column as something to compare with `time_literal`.
        double: A literal that is read as a double, not as a decimal. Without it, an exponent is
            enough.
        nesting: How many levels of a blend one expression may hold.
        hides_columns: Whether `*` can leave columns out. Otherwise a blend is a scalar subquery.
        most_stages: How many subqueries may select from each other in a row.
        name_bytes: Where the engine cuts names short, or refuses them.
        folds_case: Whether even quoted names ignore case.
    """

    name: str
    number: str
    is_nan: str
    text: str
    date: str = "CAST({} AS DATE)"
    date_literal: str = "DATE '{}'"
    time: str = "{}"
    time_literal: str = "TIMESTAMP '{}'"
    double: str = ""
    greatest: str = "GREATEST"
    nesting: int = 12
    hides_columns: bool = True
    most_stages: int = 1_000
    name_bytes: int = 255
    folds_case: bool = True


# SQLite's own functions round to milliseconds, so the fraction is carried around the one that
# applies the zone.
_SQLITE_TIME = (
    "DATETIME(SUBSTR({0}, 1, 19) || LTRIM(SUBSTR({0}, 20), '.0123456789')) "
    "|| PRINTF('.%06d', ROUND(('0' || SUBSTR({0}, 20)) * 1e6))"
)

_DIALECTS = (
    Dialect(
        "sqlite",
        number="CAST({} AS REAL)",
        is_nan="",
        text="{} COLLATE BINARY",
        date="DATE({})",
        date_literal="'{}'",
        time=_SQLITE_TIME,
        time_literal="'{}'",
        double="{}",
        greatest="MAX",
        nesting=5,
        hides_columns=False,
        name_bytes=1_000_000,
    ),
    Dialect(
        "duckdb",
        number="CAST({} AS DOUBLE)",
        is_nan="ISNAN(CAST({} AS DOUBLE))",
        text='CAST({} AS TEXT) COLLATE "C"',
        time="EPOCH_US({})",
        time_literal="EPOCH_US(TIMESTAMP '{}')",
        nesting=40,
        name_bytes=1_000_000,
    ),
    Dialect(
        "postgres",
        number="{}::float8",
        is_nan="{}::float8 = 'NaN'",
        text='{}::text COLLATE "C"',
        # An untyped literal takes the column's type, and keeps its zone only if that has one.
        time_literal="'{}+00'",
        double="{}::float8",
        nesting=40,
        hides_columns=False,
        name_bytes=63,
        folds_case=False,
    ),
    Dialect(
        "mysql",
        number="CAST({} AS DOUBLE)",
        is_nan="",
        text="CAST(CONVERT({} USING utf8mb4) AS BINARY)",
        nesting=40,
        hides_columns=False,
        most_stages=55,
    ),
    Dialect(
        "spark",
        number="CAST({} AS DOUBLE)",
        is_nan="ISNAN(CAST({} AS DOUBLE))",
        text="CAST({} AS STRING)",
    ),
    Dialect(
        "bigquery",
        number="CAST({} AS FLOAT64)",
        is_nan="IS_NAN(CAST({} AS FLOAT64))",
        text="COLLATE(CAST({} AS STRING), '')",
        time="CAST({} AS TIMESTAMP)",
        double="{}",
    ),
    Dialect(
        "snowflake",
        number="{}::DOUBLE",
        is_nan="{}::DOUBLE = 'NaN'",
        text="COLLATE({}::VARCHAR, '')",
        date_literal="'{}'::DATE",
        time_literal="'{}'::TIMESTAMP_NTZ",
        double="'{}'::DOUBLE",
        folds_case=False,
    ),
)
DIALECTS = {dialect.name: dialect for dialect in _DIALECTS}


def find_dialect(name: str) -> Dialect:
    """The dialect of that name, in any case. PostgreSQL goes by both of its names."""
    try:
        return DIALECTS[name.lower().replace("postgresql", "postgres")]
    except KeyError:
        choices = ", ".join(DIALECTS)
        raise ParameterError(f"There is no SQL dialect {name!r}. Choose from {choices}.") from None
