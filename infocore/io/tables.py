"""Result tables as CSV files in which a spreadsheet finds no formula."""

import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def table_csv(table: pd.DataFrame) -> bytes:
    """`table` in UTF-8, without its index. Text that a spreadsheet would run starts with an apostrophe."""
    safe = table.rename(columns=_as_text)
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        safe[column] = safe[column].map(_as_text)
    text = safe.to_csv(index=False, float_format="%.10g", lineterminator="\r\n")
    # Excel needs a byte-order mark to read more than ASCII. Some scripts trip over one that is not needed.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS) else value
