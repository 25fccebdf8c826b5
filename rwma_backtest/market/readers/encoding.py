"""From bytes to text, in the one encoding that the user names.

Nothing is guessed: a price file is nearly all digits, and the libraries that guess get half of them wrong.
"""

import codecs
import io
from collections.abc import Iterable

from rwma_backtest.errors import DataError

_ADVICE = (
    "Name the encoding of the file's language with --encoding: cp1252 (Western European), cp1250 (Central European), "
    "cp1251 (Cyrillic), cp1254 (Turkish), gbk or big5 (Chinese), cp932 (Japanese), cp949 (Korean), or utf-16 "
    "(Excel's Unicode text). Or save it as CSV UTF-8."
)


def decode(data: bytes, encoding: str | None) -> str:
    """The text of a file, with a plain newline after each row. Without an `encoding` it must be UTF-8."""
    encoding = encoding or "UTF-8"
    _refuse_utf8_as_another(data, encoding)
    try:
        text = data.decode(encoding)
    except UnicodeError as error:
        before = data[: getattr(error, "start", 0)]
        row = len((before + b".").splitlines())
        raise DataError(f"row {row} is not {encoding} text. {_ADVICE}") from error
    if "\0" in text:
        row = text.count("\n", 0, text.index("\0")) + 1
        raise DataError(f"row {row} holds a zero byte, so the file is damaged or is not {encoding} text. {_ADVICE}")
    return io.IncrementalNewlineDecoder(None, translate=True).decode(text.removeprefix("\ufeff"), final=True)


def _refuse_utf8_as_another(data: bytes, encoding: str) -> None:
    """Most old encodings accept any bytes, so one flag over many files would garble the UTF-8 ones in silence."""
    if codecs.lookup(encoding).name.startswith("utf-8") or data.isascii():
        return
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        return
    raise DataError(
        f"it is UTF-8 text, which --encoding {encoding} would garble. Leave the option out, or set "
        "encoding in rwma.toml for just the symbols that need it."
    )


def garbled_hint(names: Iterable[str], encoding: str | None) -> str:
    """A sentence to put before any advice about `names`, if a wrong encoding may have garbled them."""
    if encoding is None or all(name.isascii() for name in names):
        return ""
    return f"If the text looks garbled, the file is not in {encoding}: correct --encoding before anything else. "
