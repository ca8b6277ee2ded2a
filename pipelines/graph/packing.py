"""Shuffle many small values as a few compressed batches, each under a key and ready for `GroupByKey`.

Neighbours in a fleet are nearly alike, and the embedded runner keeps all that it shuffles in memory, several times.
"""

from __future__ import annotations

import os
import pickle
import struct
import zlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from tempfile import TemporaryFile
from typing import IO, Any

import apache_beam as beam
from apache_beam.pvalue import AsDict, TaggedOutput
from apache_beam.transforms.window import GlobalWindows

BINS = 256
"""Runners split work only between keys, so there are many more than workers."""
ONE_KEY = 0
HELD = 8192
_PLACE = struct.Struct("<QI")
_spool: ContextVar[IO[bytes] | None] = ContextVar("spool", default=None)


def bin_of(path: str) -> int:
    """`hash` would differ from process to process."""
    return zlib.crc32(path.encode(errors="surrogatepass")) % BINS


def by_path(value: Any) -> int:
    return bin_of(value.path)


@contextmanager
def spooled() -> Iterator[None]:
    """For a pipeline that runs in this thread: its batches wait in a file, and it shuffles only their places."""
    with TemporaryFile() as file:
        token = _spool.set(file)
        try:
            yield
        finally:
            _spool.reset(token)


def pack(values: list[Any]) -> bytes:
    batch = zlib.compress(pickle.dumps(values, pickle.HIGHEST_PROTOCOL), 2)
    if not (file := _spool.get()):
        return batch
    return _PLACE.pack(file.seek(0, os.SEEK_END), file.write(batch))


def unpack(batches: Iterable[bytes]) -> Iterator[Any]:
    for batch in batches:
        if file := _spool.get():
            start, size = _PLACE.unpack(batch)
            file.seek(start)
            batch = file.read(size)
        yield from pickle.loads(zlib.decompress(batch))


def packed(values: Iterable[Any], key: Callable[[Any], Hashable]) -> Iterator[tuple[Any, bytes]]:
    groups = defaultdict(list)
    for count, value in enumerate(values, 1):
        groups[key(value)].append(value)
        if count % HELD == 0:
            yield from ((name, pack(group)) for name, group in groups.items())
            groups.clear()
    yield from ((name, pack(group)) for name, group in groups.items())


class Pack(beam.DoFn):
    """`packed`, over the elements of a bundle."""

    def __init__(self, key: Callable[[Any], Hashable]) -> None:
        super().__init__()
        self._key = key

    def start_bundle(self) -> None:
        self._held: list[Any] = []

    def process(self, value: Any) -> Iterator[Any]:
        self._held.append(value)
        if len(self._held) == HELD:
            yield from self._flush()

    def finish_bundle(self) -> Iterator[Any]:
        for output in self._flush():  # These outputs have no element to take their window from.
            if isinstance(output, TaggedOutput):
                yield TaggedOutput(output.tag, GlobalWindows.windowed_value(output.value))
            else:
                yield GlobalWindows.windowed_value(output)

    def _flush(self) -> Iterator[Any]:
        yield from packed(self._held, self._key)
        self._held = []


class PackAndCount(Pack):
    def _flush(self) -> Iterator[Any]:
        yield TaggedOutput("counts", (ONE_KEY, len(self._held)))
        yield from super()._flush()


def counted(values: Any, packer: PackAndCount) -> tuple[Any, Any]:
    """Return the batches, and a side input that has the number of values under `ONE_KEY`, unless there are none."""
    result = values | "Pack" >> beam.ParDo(packer).with_outputs("counts", main="batches")
    return result.batches, AsDict(result.counts | "Count" >> beam.CombinePerKey(sum))
