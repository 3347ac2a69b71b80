"""`clinit call --batch`."""

import contextlib
import json
import os
import struct
import subprocess
import tempfile
import threading
from collections.abc import Iterable, Sequence
from typing import IO, Any, cast

from clinit._command import Error, Path, Paths, api_option, class_path_option, each, executable, failure, option
from clinit._values import Argument, Result, decode, encode

# How much of the end of standard error is searched for the reason that a session has ended.
_LAST_WORDS = 4096


class JavaError(Exception):
    """The method threw an exception."""

    def __init__(self, class_name: str, message: str | None, trace: str) -> None:
        super().__init__(class_name, message, trace)
        self.class_name = class_name
        self.message = message
        self.trace = trace

    def __str__(self) -> str:
        return self.class_name if self.message is None else f"{self.class_name}: {self.message}"


class Session:
    """One VM in clinit's sandbox, whose statics last from call to call. Use it in a `with`, or close it.

    Each keyword is the option of that name, and `options` has any others. `timeout` is in seconds, for each call.
    """

    def __init__(
        self,
        class_path: Paths,
        *,
        api: int | None = None,
        jdk: Path | None = None,
        timeout: float | None = 60,
        allow_read: Paths = (),
        allow_write: Paths = (),
        options: Iterable[str] = (),
    ) -> None:
        words = [
            *(executable(), "call", "--batch"),
            *class_path_option(class_path),
            *api_option(api),
            *option("--jdk", jdk),
            *option("--timeout", None if timeout is None else str(timeout)),
            *option("--allow-read", allow_read),
            *option("--allow-write", allow_write),
            *each(options),
        ]
        self._lock = threading.Lock()
        # A pipe could fill while we wait for a reply.
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._stderr)
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)

    def call(self, method: str, *arguments: Argument, new: Sequence[Argument] = ()) -> Result:
        """Calls a method, named as for `clinit call`. `new` has the arguments of the receiver's constructor.

        It raises JavaError if the method throws, and Error if there is no such method or an argument does not fit.
        It also raises Error if the code runs out of time, goes past a cap or ends the VM, which ends the session.
        """
        request = {"method": method, "args": encode(arguments), "new": encode(new), "tagged": True}
        with self._lock:
            line = self._exchange(json.dumps(request).encode() + b"\n")
        try:
            return _outcome(json.loads(line))
        except (ValueError, TypeError, RecursionError, struct.error) as cause:
            raise Error(f"the result of {method} is no value: {cause}") from cause

    def output(self) -> str:
        """All that the code has printed so far, with control characters escaped, and clinit's own warnings."""
        return self._read_stderr(start=0)

    def close(self) -> None:
        """Ends the VM."""
        self._process.kill()
        self._process.wait()
        for file in (self._requests, self._replies, self._stderr):
            with contextlib.suppress(BrokenPipeError):
                file.close()

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def _exchange(self, request: bytes) -> bytes:
        if self._stderr.closed:
            raise Error("the session is closed")
        try:
            with contextlib.suppress(BrokenPipeError):
                self._requests.write(request)
                self._requests.flush()
            reply = self._replies.readline()
        except BaseException:
            # After an interrupt, the next call would get this one's reply.
            self.close()
            raise
        if not reply:
            status = self._process.wait()
            raise failure(self._read_stderr(start=max(0, self._stderr_size() - _LAST_WORDS)), status)
        return reply

    def _stderr_size(self) -> int:
        return os.fstat(self._stderr.fileno()).st_size

    def _read_stderr(self, start: int) -> str:
        # The file's position is shared with clinit, and must not move.
        return os.pread(self._stderr.fileno(), self._stderr_size() - start, start).decode(errors="replace")


def _outcome(reply: Any) -> Result:
    if "exception" in reply:
        thrown = reply["exception"]
        raise JavaError(thrown["class"], thrown["message"], thrown["trace"])
    if "error" in reply:
        raise Error(reply["error"])
    return decode(reply["result"])
