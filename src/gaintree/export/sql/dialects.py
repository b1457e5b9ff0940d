"""What differs between SQL engines, beyond the quoting that SQLGlot knows."""

from dataclasses import dataclass

from gaintree.errors import ParameterError


@dataclass(frozen=True)
class Dialect:
    """Templates in which `{}` is a column or a literal, and an engine's limits.

    Attributes:
        name: As SQLGlot knows it.
        number: A column as a double, so that a float32 or decimal one is compared as the tree does.
            NULL for NaN.
        no_number: Whether a column, `{1}` as a `string`, holds what `number` would misread. Empty
            if the engine raises an error instead.
        flag: A column that may be boolean, as something that `number` can read.
        is_text: Whether a cell's type is text.
        string: A column as text for a function to read.
        trim: A `string` without `PADDING`.
        exact: What a function made of a `string`, as text that compares exactly.
        text: A column as text that compares exactly, whatever its collation.
        character: A character from its code. Empty if literals have escapes instead.
        is_iso: Whether a `string` starts with an ISO 8601 date, as the pattern `{1}` has it.
        date: A column as a date.
        time: A column as something to compare with `time_literal`.
        double: A literal that is read as a double, not as a decimal. Without it, an exponent is
            enough.
        nesting: How many levels of a blend one expression may hold.
        hides_columns: Whether `*` can leave columns out. Otherwise a blend is a scalar subquery.
        most_stages: How many subqueries may select from each other in a row.
        name_bytes: Where the engine cuts names short, or refuses them.
        folds_case: Whether even quoted names ignore case.
        query_bytes: The longest query that the engine takes under its default settings.
    """

    name: str
    number: str
    is_text: str
    string: str
    text: str
    no_number: str = ""
    flag: str = "{}"
    trim: str = r"TRIM({}, ' .\t\n\r\u00a0\u3000')"
    exact: str = "{}"
    character: str = "CHR({})"
    is_iso: str = "REGEXP_LIKE({0}, {1})"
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
    query_bytes: int = 1_000_000_000


# SQLite's own functions round to milliseconds, so the fraction is carried around the one that
# applies the zone.
_SQLITE_TIME = (
    "DATETIME(SUBSTR({0}, 1, 19) || LTRIM(SUBSTR({0}, 20), '.0123456789')) "
    "|| PRINTF('.%06d', ROUND(('0' || SUBSTR({0}, 20)) * 1e6))"
)
# Without a zone a time is in UTC, whatever the session's zone is.
_POSTGRES_TIME = (
    "CASE WHEN {0}::text ~ ':.*[-+Z]' THEN {0}::timestamptz AT TIME ZONE 'UTC' "
    "ELSE {0}::timestamp END"
)
_FLAG = "CASE {0} WHEN 'true' THEN '1' WHEN 'false' THEN '0' ELSE {0} END"
_DIGITS = "[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?"

_DIALECTS = (
    Dialect(
        "sqlite",
        number="CAST(NULLIF({}, '') AS REAL)",
        # The comparison makes a number of the text only if all of it is one.
        no_number="NULLIF({0}, '') <> CAST({0} AS NUMERIC)",
        is_text="TYPEOF({}) = 'text'",
        string="{}",
        trim="TRIM({}, CHAR(9, 10, 13, 32, 46, 160, 12288))",
        character="CHAR({})",
        # A date that does not exist, such as 30 February, is changed by adding no days.
        is_iso="DATE(SUBSTR({0}, 1, 10), '+0 days') IS SUBSTR({0}, 1, 10)",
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
        number="NULLIF(CAST({} AS DOUBLE), 'NaN')",
        is_text="TYPEOF({}) = 'VARCHAR'",
        string='CAST({} AS TEXT) COLLATE "C"',
        trim=r"TRIM({}, E' .\t\n\r' || CHR(160) || CHR(12288))",
        is_iso="REGEXP_MATCHES({0}, {1})",
        text='CAST({} AS TEXT) COLLATE "C"',
        time="EPOCH_US({})",
        time_literal="EPOCH_US(TIMESTAMP '{}')",
        nesting=40,
        name_bytes=1_000_000,
    ),
    Dialect(
        "postgres",
        number="NULLIF({}::float8, 'NaN')",
        flag=_FLAG.format("{0}::text"),
        is_text="PG_TYPEOF({}) IN ('text', 'varchar', 'bpchar')",
        string='{}::text COLLATE "C"',
        trim=r"BTRIM({}, E' .\t\n\r\u00a0\u3000')",
        is_iso="{0} ~ {1}",
        text='{}::text COLLATE "C"',
        time=_POSTGRES_TIME,
        double="{}::float8",
        nesting=40,
        hides_columns=False,
        name_bytes=63,
        folds_case=False,
    ),
    Dialect(
        "mysql",
        number="IF(LENGTH({0}), CAST({0} AS DOUBLE), NULL)",
        no_number=f"NOT REGEXP_LIKE({{1}}, '^( *{_DIGITS} *)?$')",
        is_text="CHARSET({}) <> 'binary'",
        string="CONVERT({} USING utf8mb4)",
        trim="REGEXP_REPLACE({}, '^[[:space:].]+|[[:space:].]+$', '')",
        exact="CAST({} AS BINARY)",
        text="CAST(CONVERT({} USING utf8mb4) AS BINARY)",
        nesting=40,
        hides_columns=False,
        most_stages=55,
        query_bytes=64 * 2**20,
    ),
    Dialect(
        "spark",
        number="NANVL(TRY_CAST({} AS DOUBLE), NULL)",
        no_number=f"NOT {{1}} RLIKE '^( *{_DIGITS} *|NaN|-?Infinity|true|false)?$'",
        is_text="TYPEOF({}) = 'string'",
        string="CAST({} AS STRING)",
        trim=r"BTRIM({}, ' .\t\n\r\u00a0\u3000')",
        character="",
        text="CAST({} AS STRING)",
    ),
    Dialect(
        "bigquery",
        number="IF(IS_NAN(CAST({0} AS FLOAT64)), NULL, CAST({0} AS FLOAT64))",
        flag=_FLAG.format("CAST({0} AS STRING)"),
        is_text="TYPEOF({}) = 'STRING'",
        string="COLLATE(CAST({} AS STRING), '')",
        is_iso="REGEXP_CONTAINS({0}, {1})",
        text="COLLATE(CAST({} AS STRING), '')",
        time="CAST({} AS TIMESTAMP)",
        double="{}",
        query_bytes=1_024_000,
    ),
    Dialect(
        "snowflake",
        number="NULLIF({}::DOUBLE, 'NaN')",
        flag=_FLAG.format("{0}::VARCHAR"),
        is_text="TYPEOF({}::VARIANT) = 'VARCHAR'",
        string="COLLATE({}::VARCHAR, '')",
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
        raise ParameterError(
            "There is no SQL dialect {name!r}. Choose from {choices}.", name=name, choices=choices
        ) from None
