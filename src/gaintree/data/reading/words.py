"""Makes one category of the texts that differ only in padding, Unicode form or letter case."""

from typing import Literal

import polars as pl

from gaintree.data.limits import check_levels
from gaintree.data.places import Place
from gaintree.data.raw import GLANCE_ROWS
from gaintree.data.reading.blanks import Distinct, map_cells
from gaintree.data.reading.limits import MAX_CELL_CHARACTERS, cell_too_long
from gaintree.data.spelling import LETTERS, SPACING, is_word
from gaintree.errors import DataError
from gaintree.messages import Cell, Joined, Message, Option

Case = Literal["merge", "keep", "declared"]

# Numbers with or without a unit, and dates.
_QUANTITY_LIKE = r"(?i)^(?:-?[0-9]+(?:e-?[0-9]+|[a-z]*)|[a-z0-9]+-[a-z0-9]+-[0-9]+)$"
# From this length one odd spelling, such as iPhone beside iphone, is still the same word.
_LONG_WORD = 5


def text_key(texts: pl.Series) -> pl.Series:
    """The same text for every Unicode form and spacing of it, with a full stop or without."""
    spaced = texts.str.normalize("NFKC").str.replace_all(SPACING, " ")
    return spaced.str.replace(r"(\p{L})[.。]$", "$1")


def are_clean_labels(column: pl.Series) -> bool:
    """Whether a long column is codes such as `user_17` that need no cleaning, and so no hashing."""
    start = column.head(GLANCE_ROWS)
    if (
        start.n_unique() < GLANCE_ROWS // 2
        or start.str.contains(_QUANTITY_LIKE).sum() > GLANCE_ROWS // 10
    ):
        return False
    return any(
        start.str.contains(shape).all() and column.str.contains(shape).all()
        for shape in (r"^[a-z0-9_-]{1,64}$", r"^[A-Z0-9_-]{1,64}$")
    )


def read_words(
    column: pl.Series, distinct: Distinct, case: Case | None, place: Place
) -> tuple[pl.Series, dict[str, str]]:
    """The column with each level in its commonest spelling, and what the other spellings mean.

    Levels that the file itself `declared` stay as they are.
    """
    raw, text = distinct.raw, distinct.text
    check_levels(column.name, len(raw), Message(" with {option}", option=Option("ignore", ...)))
    if len(too_long := raw.filter(raw.str.len_chars() > MAX_CELL_CHARACTERS)):
        raise cell_too_long(place(column.index_of(too_long[0]) or 0))
    if case == "declared":
        return map_cells(column, raw, raw) if len(distinct.blanks) else column, {}
    level = text.str.normalize("NFC")
    key = text_key(text)
    folded = key if case == "keep" else key.str.to_lowercase()
    if folded.n_unique() < len(folded):
        if case is None:
            _refuse_meaningful_case(column.name, key, folded)
        level = _commonest(column, raw, level, folded)
    respelt = raw != level
    spellings = dict(zip(raw.filter(respelt), level.filter(respelt), strict=True))
    return map_cells(column, raw, level) if spellings or len(distinct.blanks) else column, spellings


def _commonest(column: pl.Series, raw: pl.Series, level: pl.Series, group: pl.Series) -> pl.Series:
    """For each distinct cell, the spelling that most cells of its group have; the first if tied."""
    counts = column.alias("raw").drop_nulls().value_counts(name="cells")
    spellings = pl.DataFrame({"raw": raw, "level": level, "group": group})
    spellings = spellings.join(counts, on="raw", maintain_order="left")
    totals = spellings.with_columns(pl.col("cells").sum().over("level"))
    return totals.select(pl.col("level").get(pl.col("cells").arg_max()).over("group")).to_series()


def _refuse_meaningful_case(name: str, key: pl.Series, folded: pl.Series) -> None:
    spellings = pl.DataFrame({"key": key, "folded": folded}).unique(maintain_order=True)
    clashing = spellings.filter(pl.col("folded").is_duplicated())
    among_words = any(map(is_word, folded.head(1000)))
    for forms in clashing.group_by("folded", maintain_order=True).agg("key")["key"].to_list():
        if not (_is_one_word(forms, among_words=among_words) or _is_one_phrase(forms)):
            raise DataError(
                "Column {name!r} holds {cells}, and letter case may be their meaning. Give {keep} "
                "if they are different, or {merge} if they are the same.",
                name=name,
                cells=Joined([*map(Cell, forms[:3])], Message(" and ")),
                keep=Option("keep_case", name),
                merge=Option("merge_case", name),
            )


def _is_one_word(forms: list[str], *, among_words: bool) -> bool:
    lower = forms[0].lower()
    usual = {lower, lower.upper(), lower.title(), lower.capitalize()}
    odd = [form for form in forms if form not in usual]
    if is_word(lower):
        return len(odd) <= (len(lower) >= _LONG_WORD)
    # Beside yes, no is a word too.
    return among_words and not odd and lower.isalpha() and len(set(lower)) > 1


def _is_one_phrase(forms: list[str]) -> bool:
    """Whether texts of several words differ only in words that would be merged alone."""
    words = [set(each) for each in zip(*map(LETTERS.findall, forms), strict=False)]
    return is_word(forms[0]) and all(
        len(each) == 1 or _is_one_word(list(each), among_words=True) for each in words
    )
