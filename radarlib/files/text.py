"""Text tables and their numbers, as programs write them and as people save or type them."""

import csv
import itertools
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO

from radarlib.base import InputError

SEPARATORS = ",;\t| "
MAX_TITLE_LINES = 100
MAX_LINE = 2**20  # characters
COMMENT = re.compile(r"#(?![A-Z/0]+[!?]$|N/A$)")  # not a spreadsheet's error, such as #DIV/0!
BLANK = {"", "nan", "na", "n/a"}  # cells without a value, in lower case


def open_text(path: Path) -> TextIO:
    return Path(path).open(encoding="utf-8-sig", errors="surrogateescape")


def number(text: str, line: int, name: str) -> float:
    """A finite number, with a decimal point or comma."""
    try:
        value = float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"line {line}: {name} is {text!r:.40}, which is not a number")
    return value


class Table:
    """The table below the first line that names all the columns of one of the `layouts`.

    If the file `is_cut` off, a last line without its end is left out.
    """

    def __init__(self, file: TextIO, *layouts: Sequence[str], is_cut: bool = False) -> None:
        self._lines: Iterator[str] = iter(lambda: file.readline(MAX_LINE), "")
        if is_cut:
            self._lines = itertools.takewhile(lambda text: text.endswith("\n"), self._lines)
        for line, text in enumerate(itertools.islice(self._lines, MAX_TITLE_LINES), 1):
            if len(text) > csv.field_size_limit():
                break
            # numpy.savetxt puts `# ` before a header.
            text = re.sub(r"(?i)^# *(?=(frame|time_s|start_s)\W+(person|time|count|end))", "", text)
            for separator in SEPARATORS:
                cells = next(_split([text], separator))
                names = [re.sub(r"\W+", "_", cell.lower()).strip("_") for cell in cells]
                for layout in layouts:
                    if set(layout) <= set(names):
                        self.layout, self.names = layout, names
                        self._header_line, self._separator = line, separator
                        return
        wanted = " or ".join(", ".join(layout) for layout in layouts)
        raise InputError(f"has no header with the columns {wanted}, as UTF-8 text")

    def rows(self, columns: Sequence[str], least: int = 0) -> Iterator[tuple[int, list[str]]]:
        """Each row's line number and its cells in `columns`; see `cells`."""
        if any(self.names.count(name) > 1 for name in columns):
            raise InputError(f"line {self._header_line}: the header names a column twice")
        return self.cells([self.names.index(name) for name in columns], least)

    def cells(self, columns: Sequence[int], least: int = 0) -> Iterator[tuple[int, list[str]]]:
        """Like `rows`, by position. A row may end after the first `least` of them, if not 0."""
        names, rows = self.names, _split(self._lines, self._separator)
        needed, short = max(columns) + 1, max(columns[:least], default=-1) + 1
        try:
            for row in rows:
                line, cells = self._header_line + rows.line_num, [cell.strip() for cell in row]
                if names[0] == "person" and len(cells) == len(names) and cells[0].startswith("#"):
                    raise InputError(f"line {line}: # may begin a comment or a name; remove it")
                if not any(cells) or COMMENT.match(cells[0]) or self._is_header(cells):
                    continue
                if any(cells[len(names) :]):
                    raise InputError(f"line {line} has more cells than the header")
                if len(cells) == short:
                    cells += [""] * needed
                if len(cells) < needed:
                    raise InputError(f"line {line} has fewer cells than the header")
                yield line, [cells[column] for column in columns]
        except csv.Error as error:
            raise InputError(f"is not a table: {error}") from None

    def _is_header(self, cells: list[str]) -> bool:
        """Joined files repeat it."""
        return cells[0].lower().strip("\N{BYTE ORDER MARK} #") == self.names[0] != ""


def _split(lines: Iterator[str] | list[str], separator: str) -> Any:
    trimmed = (line.strip(" \n") for line in lines)
    return csv.reader(trimmed, delimiter=separator, skipinitialspace=True)
