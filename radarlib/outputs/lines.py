"""Text for a reader who may be slow, or gone."""

import io
import os
import threading
from collections import deque
from typing import TextIO

MAX_WAITING = 2**24  # characters: half an hour of one person at 10 Hz


class Lines(io.TextIOBase):
    """A stream whose `write` never waits. Past MAX_WAITING, the oldest writes are dropped."""

    def __init__(self, stream: TextIO) -> None:
        self.dropped = 0
        # With which the writing ended. Python gives None for a stream that was closed at its start.
        self.error: OSError | None = None if stream else BrokenPipeError()
        self._stream, self._waiting, self._size = stream, deque[str](), 0
        lock = threading.RLock()
        self._added, self._written = threading.Condition(lock), threading.Condition(lock)
        self._unwritten = 0  # the waiting writes, and the one under way
        threading.Thread(target=self._deliver, daemon=True).start()

    def write(self, text: str) -> int:
        with self._added:
            if self.error is None:
                self._waiting.append(text)
                self._size, self._unwritten = self._size + len(text), self._unwritten + 1
                while self._size > MAX_WAITING:
                    self._size -= len(self._waiting.popleft())
                    self._unwritten, self.dropped = self._unwritten - 1, self.dropped + 1
                self._added.notify()
        return len(text)

    def wait(self, patience_s: float) -> None:
        """Until all is written, or the reader has taken nothing for `patience_s`."""
        with self._written:
            while not self._is_done() and self._written.wait(patience_s):
                pass

    def finish(self, most_s: float) -> None:
        """What is not written within `most_s` counts as dropped."""
        with self._written:
            if not self._written.wait_for(self._is_done, most_s):
                self.dropped += self._unwritten

    def _is_done(self) -> bool:
        return not self._unwritten or self.error is not None

    def _deliver(self) -> None:
        while self.error is None:
            with self._added:
                self._added.wait_for(lambda: self._waiting)
                text = self._waiting.popleft()
                self._size -= len(text)
            try:
                self._put(text)
            except OSError as error:
                self.error = error
            with self._written:
                self._unwritten -= 1
                self._written.notify()

    def _put(self, text: str) -> None:
        """Past the stream's buffer: Python aborts at its exit if a blocked thread holds that."""
        try:
            descriptor = self._stream.fileno()
        except io.UnsupportedOperation:
            self._stream.write(text)
            return
        data = text.encode(self._stream.encoding or "utf-8", "backslashreplace")
        while data:
            data = data[os.write(descriptor, data) :]
