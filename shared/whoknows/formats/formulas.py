"""Keeping text in a CSV file from running as a formula in a spreadsheet.

A leading apostrophe does it (OWASP, "CSV Injection"). Text that already looks escaped gets one
more, so that `unescape` is the exact inverse. A negative number is no formula and stays as it is.
"""

import re
from typing import Any, Final

_RISKY: Final = re.compile(
    r"(?!-\d+(?:\.\d+)?(?:e[-+]?\d+)?\Z)'*(?:[\t\r\n]|\s*[-=+@\uff0d\uff1d\uff0b\uff20])"
).match


def escape(text: str) -> str:
    return "'" + text if _RISKY(text) else text


def unescape(cell: Any) -> Any:
    return cell[1:] if isinstance(cell, str) and cell[:1] == "'" and _RISKY(cell[1:]) else cell
