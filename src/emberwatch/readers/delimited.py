"""Delimited text: polars parses the sound lines, and every other line is accounted for."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from emberwatch.errors import InputError
from emberwatch.readers.header import Header, NoTableError, Row, check_width, find_header

SPACES = " "

_HEAD_BYTES, _HEAD_LINES = 512 * 1024, 150
_SCAN_BYTES = 256 * 1024  # small enough to stay in the processor's cache
_CELL_LINES = 30  # the most lines that one quoted cell may span
_THREADS = min(pl.thread_pool_size(), 8)
_DECORATION = re.compile(r"[-=_`*\s]*|```\w+")


class SetAside(NamedTuple):
    """A row that was not loaded."""

    file: str | None
    line: int
    reason: str


class Body(NamedTuple):
    """Parsed rows, the line that each starts on, and the rows that could not be parsed."""

    frame: pl.DataFrame
    lines: NDArray[np.int32]
    set_aside: list[SetAside]


@dataclass(frozen=True)
class Layout:
    """How a text file's lines divide into cells."""

    header: Header
    separator: str
    width: int  # cells in a line, unnamed ones at its end included
    names: Row  # as written, to know a repeated header
    header_lines: int

    @classmethod
    def of(cls, head: bytes, file: str | None) -> "Layout":
        """Work it out from a file's first lines."""
        lines = _first_lines(head)
        if not any(line.strip() for line in lines):
            raise NoTableError("the file is empty.", file=file)
        if sum("\0" in line for line in lines[:3]) > 1 or "\0" in lines[0]:
            raise InputError(
                "it is not a table of text.", file=file, fix="Convert a logger's binary file to text first."
            )
        separator = _separator(lines)
        check_width(max(line.count(separator) for line in lines) if separator != SPACES else 0, file)
        rows, starts = _aligned_rows(lines) if separator == SPACES else _rows(lines, separator)
        if not any(map(any, rows)):
            raise NoTableError("the file is empty.", file=file)
        header = find_header(rows, file)
        width = len(header.columns)
        widths = Counter(len(row) for row in header.sample if not any(row[width:]) and len(row) >= width)
        header_lines = [*starts, len(lines)][header.data_row]
        return cls(
            header, separator, max(widths, key=widths.__getitem__, default=width), rows[header.names_row], header_lines
        )

    def read(self, blocks: Iterable[bytes], texts: Collection[str], numbers: Collection[str], line: int) -> Body:
        """Parse some columns of blocks of data lines, the first of which is `line`.

        The `numbers` come as Float64 if every cell is plainly a number, and otherwise as text.
        """
        bodies, remaining = [], _whole_records(iter(blocks))
        with ThreadPoolExecutor(_THREADS) as pool:
            while batch := list(islice(remaining, 2 * _THREADS)):
                for body, line_count in pool.map(lambda block: self._block(block, texts, numbers), batch):
                    set_aside = [row._replace(line=row.line + line) for row in body.set_aside]
                    bodies.append(Body(body.frame, body.lines + np.int32(line), set_aside))
                    line += line_count
        frames, lines, set_asides = zip(*bodies or [self._block(b"", texts, numbers)[0]], strict=True)
        frame = pl.concat(frames, how="vertical_relaxed", rechunk=False)
        return Body(frame, np.concatenate(lines), [row for rows in set_asides for row in rows])

    def _block(self, block: bytes, texts: Collection[str], numbers: Collection[str]) -> tuple[Body, int]:
        if self.separator == SPACES:
            block = b"".join(b"\t".join(line.split()) + b"\n" for line in block.split(b"\n")[:-1])
        starts, suspects = self._scan(block)
        lines = np.arange(len(starts) - 1, dtype=np.int32)
        set_aside: list[SetAside] = []
        if len(suspects):
            block, dropped, set_aside = self._repaired(block, starts, suspects.tolist())
            lines = np.delete(lines, dropped)
        try:
            frame = self._parse(block, texts, numbers)
        except pl.exceptions.ComputeError:
            frame = self._parse(block, [*texts, *numbers], ())
        if frame.height != len(lines):
            raise InputError("its quotation marks do not pair up.", file=self.header.file, fix="Save it again as CSV.")
        return Body(frame, lines, set_aside), len(starts) - 1

    @property
    def _mark(self) -> str:
        return "\t" if self.separator == SPACES else self.separator

    def _scan(self, block: bytes) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Where each line starts, and which lines need a closer look than polars gives them."""
        data = np.frombuffer(block, np.uint8)
        pieces = [data[start : start + _SCAN_BYTES] for start in range(0, len(data), _SCAN_BYTES)]
        ends = [np.flatnonzero(piece == ord("\n")) + (n * _SCAN_BYTES + 1) for n, piece in enumerate(pieces)]
        starts = np.concatenate([np.zeros(1, np.intp), *ends])
        is_suspect = _counts(pieces, self._mark, starts) != self.width - 1
        if b'"' in block:
            is_suspect |= _counts(pieces, '"', starts) & 1 == 1
        first = data[starts[:-1]]
        if f'{self._mark} "'.encode() in block[:4096]:
            is_suspect[:] = True  # polars takes a quotation mark after a space for part of the cell
        is_suspect |= (first == ord("#")) | (first == 0) | (np.diff(starts) <= self.width + 1)
        # Lines that start as the header does: a second download may have been appended, with its columns moved.
        alike, offsets = np.arange(len(first)), starts[:-1] + (first == ord('"'))
        for position, letter in enumerate(self.names[0].encode()[:12] or b"\n"):
            alike = alike[data.take(offsets[alike] + position, mode="clip") == letter]
        is_suspect[alike] = True
        return starts, np.flatnonzero(is_suspect)

    def _repaired(
        self, block: bytes, starts: NDArray[np.intp], suspects: list[int]
    ) -> tuple[bytes, list[int], list[SetAside]]:
        """Rewrite the suspect lines that are sound, and take out the others."""
        output, dropped, set_aside, done = io.BytesIO(), [], [], 0
        # Some writers leave out a row's empty last cells. Elsewhere a short row was cut off, perhaps within a number.
        marks = [block.count(self._mark.encode(), starts[line], starts[line + 1]) for line in suspects]
        short = sum(1 < count < self.width - 1 for count in marks)
        may_be_short = max(10, len(starts) / 10) <= short and len(suspects) < len(starts) - 1
        for line in suspects:
            if line < done:
                continue
            output.write(block[starts[done] : starts[line]])
            cells, done = self._record(block, starts, line)
            dropped += range(line + 1, done)
            if not any(cells) or (len(cells) == 1 < self.width and _DECORATION.fullmatch(cells[0])):
                dropped.append(line)
            elif cells[0].startswith("#") and len(cells) != self.width:
                dropped.append(line)
            elif fault := self._fault(cells, may_be_short):
                dropped.append(line)
                set_aside.append(SetAside(self.header.file, line, fault))
            else:
                quoted = ('"' + cell.replace('"', '""') + '"' if cell else "" for cell in [*cells, *[""] * self.width])
                output.write(self._mark.join(islice(quoted, self.width)).encode() + b"\n")
        output.write(block[starts[done] :])
        return output.getvalue(), dropped, set_aside

    def _record(self, block: bytes, starts: NDArray[np.intp], line: int) -> tuple[Row, int]:
        """The cells of the record that starts on a line, and the line after it."""
        text = block[starts[line] : starts[line + 1]]
        if text.count(b'"') % 2:
            ahead = block[starts[line] : starts[min(line + _CELL_LINES, len(starts) - 1)]].decode(errors="replace")
            reader = csv.reader(io.StringIO(ahead), delimiter=self._mark, strict=True)
            try:
                if len(cells := next(reader)) == self.width:
                    return cells, line + reader.line_num
            except csv.Error:
                pass
        return _cells(text.decode(errors="replace").replace("\0", ""), self._mark), line + 1

    def _fault(self, cells: Row, may_be_short: bool) -> str | None:
        named = len(self.header.columns)
        if cells[0] == self.names[0] and len(set(cells) & set(self.names)) > named / 2:
            if cells[:named] != self.names[:named]:
                fix = "Split the file where the second header starts, and give both parts."
                raise InputError("a second header has other columns than the first.", file=self.header.file, fix=fix)
            return "repeats the header"
        if (len(cells) < named and not may_be_short) or any(cells[named:]):
            return f"has {len(cells)} field{'s' * (len(cells) > 1)}, not {named}"
        return None

    def _parse(self, block: bytes, texts: Collection[str], numbers: Collection[str]) -> pl.DataFrame:
        names = self.header.names
        names += [f"\0{position}" for position in range(len(names), self.width)]
        schema = {name: pl.Float64 if name in numbers and name not in texts else pl.String for name in names}
        wanted = [position for position, name in enumerate(names) if name in texts or name in numbers]
        if not block:
            return pl.DataFrame(schema={names[position]: schema[names[position]] for position in wanted})
        try:
            return pl.read_csv(
                block,
                has_header=False,
                separator=self._mark,
                schema=schema,
                columns=wanted,
                null_values=dict.fromkeys(set(numbers) - set(texts), "NAN") or None,
                encoding="utf8" if block.isascii() else "utf8-lossy",
                raise_if_empty=False,
            )
        except pl.exceptions.ComputeError:
            if numbers:
                raise
            rows = [_cells(line, self._mark) for line in block.decode(errors="replace").split("\n")[:-1]]
            return pl.DataFrame({names[n]: [row[n] if n < len(row) else None for row in rows] for n in wanted})


def _counts(pieces: Sequence[NDArray[np.uint8]], mark: str, starts: NDArray[np.intp]) -> NDArray[np.int64]:
    """How often a mark occurs in each line, counted 64 bytes at a time."""
    bits = np.concatenate(
        [*(np.packbits(piece == ord(mark), bitorder="little") for piece in pieces), np.zeros(8, "u1")]
    )
    groups = bits[: len(bits) // 8 * 8].view("<u8")
    through_group = np.cumsum(np.bitwise_count(groups), dtype=np.int64)
    group = starts >> 6
    return np.diff(through_group[group] - np.bitwise_count(groups[group] >> (starts & 63).astype(np.uint64)))


def _whole_records(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Join a block to the next if its last lines may hold the start of a quoted cell that goes on there."""
    for block in blocks:
        tail = block[-4096:].partition(b"\n")[2]
        yield block + next(blocks, b"") if tail.count(b'"') % 2 else block


def _first_lines(head: bytes) -> list[str]:
    """Enough lines to pass any preamble and reach well into the data."""
    lines = head[:_HEAD_BYTES].decode(errors="replace").split("\n")[:-1] or [
        head[:_HEAD_BYTES].decode(errors="replace")
    ]
    comments = sum(line.startswith("#") for line in lines[:2000])
    return lines[: comments + _HEAD_LINES]


def _separator(lines: Sequence[str]) -> str:
    """The mark that divides most lines alike. A comma comes late, as it may be a decimal mark."""
    filled = [line for line in lines if line.strip() and not line.startswith("#")][-30:] or lines
    best, best_share = ",", 0.0
    for mark in "\t;|,":
        if any(mark in line for line in filled):
            widths = Counter(len(_cells(line, mark)) for line in filled)
            share = max((count for width, count in widths.items() if width > 1), default=0) / len(filled)
            if share > 0.6:
                return mark
            best, best_share = (mark, share) if share > best_share else (best, best_share)
    width, count = Counter(len(line.split()) for line in filled).most_common(1)[0]
    return SPACES if width > 2 and count / len(filled) > 0.6 and best_share < 0.2 else best


def _cells(line: str, mark: str) -> Row:
    if '"' not in line:
        return [cell.strip() for cell in line.split(mark)]
    cells = next(csv.reader([line.replace("\r", "").rstrip("\n")[:131_000]], delimiter=mark, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _rows(lines: Sequence[str], mark: str) -> tuple[list[Row], list[int]]:
    """Rows of cells and the line that each starts on. A quoted column name may run over a few lines."""
    rows, starts, line = [], [], 0
    while line < len(lines):
        span = 1
        if lines[line].count('"') % 2 and not any(letter.isdigit() for letter in lines[line][:3]):
            spans = range(2, _CELL_LINES)
            span = next((n for n in spans if "".join(lines[line : line + n]).count('"') % 2 == 0), 1)
        rows.append(_cells(" ".join(lines[line : line + span]), mark))
        starts.append(line)
        line += span
    return rows, starts


def _aligned_rows(lines: Sequence[str]) -> tuple[list[Row], list[int]]:
    """Split lines at spaces. A line of words above a fuller one is spread over the words below it."""
    rows = [line.split() or [""] for line in lines]
    for position, (line, below) in enumerate(zip(lines[:20], lines[1:], strict=False)):
        if line.startswith("  ") and 1 < len(rows[position]) < len(rows[position + 1]):
            centres = np.array([sum(word.span()) for word in re.finditer(r"\S+", below)])
            rows[position] = [""] * len(centres)
            for word in re.finditer(r"\S+", line):
                rows[position][np.abs(centres - sum(word.span())).argmin()] = word[0]
    return rows, list(range(len(lines)))
