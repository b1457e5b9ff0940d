"""A file's bytes: from disk or standard input, unpacked, and as UTF-8."""

import codecs
import gzip
import io
import os
import sys
import zlib
from pathlib import Path

import chardet

from gaintree.data.reading.limits import check_unpacked
from gaintree.errors import DataError, ParameterError
from gaintree.files import PathLike
from gaintree.messages import Option
from gaintree.quotations import quoted

_GZIP_MARK = b"\x1f\x8b"
_CHUNK_BYTES = 1 << 20
_ENCODING = Option("encoding")


def read_bytes(path: PathLike) -> bytes:
    """The contents of a local file, or of standard input for `-`, with gzip undone."""
    local = Path(os.path.expanduser(path))  # noqa: PTH111 - Path's own refuses Excel's ~$ names
    data = sys.stdin.buffer.read() if os.fspath(path) == "-" else local.read_bytes()
    return _gunzip(data) if data.startswith(_GZIP_MARK) else data


def _gunzip(packed: bytes) -> bytes:
    try:
        # Measure first, keeping nothing, so that refusing a file takes no memory.
        with gzip.open(io.BytesIO(packed)) as stream:
            while stream.read(_CHUNK_BYTES):
                check_unpacked(stream.tell(), len(packed))
            stream.seek(0)
            return stream.read()
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise DataError(
            "The gzip file is damaged: {fault}. Fetch or pack it again.", fault=quoted(str(error))
        ) from None


def as_utf8(data: bytes, given: str | None) -> tuple[bytes, str]:
    """Text in any encoding as UTF-8 without a byte-order mark, and the encoding that it had."""
    encoding = given or detect_encoding(data)
    if encoding is None:
        raise DataError(
            "The file is neither text nor xlsx, xls, ods or Parquet. Save the table as one of "
            "these; if it is text, give {option}.",
            option=_ENCODING,
        )
    try:
        if given or encoding not in {"ascii", "utf-8"}:
            data = data.decode(encoding).encode()
    except LookupError:
        raise ParameterError(
            "{option}: {name!r} is unknown. Try utf-8 or gbk.", option=_ENCODING, name=encoding
        ) from None
    except UnicodeError as error:
        raise DataError(
            "The file is not {name} ({fault}). Name its {option}.",
            name=encoding,
            fault=quoted(str(error)),
            option=_ENCODING,
        ) from None
    return data.removeprefix(codecs.BOM_UTF8), encoding


def detect_encoding(data: bytes) -> str | None:
    """The encoding of all of `data`; None if it is not text."""
    return chardet.detect(
        data,
        max_bytes=len(data),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=["cp1257"],  # Baltic wins over Western text that has few accents
        prefer_superset=False,
        compat_names=False,
    )["encoding"]
