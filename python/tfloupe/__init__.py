"""Inspect TensorFlow, Keras, TFLite and TensorFlow.js models without TensorFlow.

Each function runs the tfloupe command that was installed with this module.
"""

from __future__ import annotations

import atexit
import html
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import webbrowser
from collections.abc import Mapping, Sequence
from importlib import metadata
from typing import Any, Union

__all__ = ["Error", "View", "check", "diff", "report", "summary", "view"]

_Path = Union[str, "os.PathLike[str]"]
_DONE_OR_FOUND = (0, 1)
_USUAL_PORT = 8417


class Error(Exception):
    """The command could not do its job. The message names the file, what it seems to be, and what to do."""


def _command(name: str, paths: Sequence[_Path], flags: Sequence[str]) -> list[str]:
    installed = metadata.files("tfloupe") or []
    program = next(file for file in installed if file.name in ("tfloupe", "tfloupe.exe"))
    return [str(program.locate()), name, *flags, "--", *(os.fspath(path) for path in paths)]


def _flags(**values: object) -> list[str]:
    return [f"--{name}={value}" for name, value in values.items() if value is not None]


def _failure(stderr: bytes) -> Error:
    lines = stderr.decode(errors="replace").splitlines() or ["the command ended without a message"]
    return Error(lines[-1].removeprefix("tfloupe: "))  # the earlier lines are notes


def _answer(name: str, paths: Sequence[_Path], flags: Sequence[str]) -> dict[str, Any]:
    done = subprocess.run(_command(name, paths, flags), capture_output=True, check=False)
    if done.returncode not in _DONE_OR_FOUND:
        raise _failure(done.stderr)
    answer: dict[str, Any] = json.loads(done.stdout)
    return answer


def report(path: _Path) -> dict[str, Any]:
    """Everything that the model holds, with the statistics of each weight."""
    return _answer("report", [path], [])


def check(path: _Path, *, target: str | None = None) -> dict[str, Any]:
    """The model's faults. A target is a TensorFlow release such as "2.8", or "tflite", "keras2" or "keras3"."""
    return _answer("check", [path], ["--json", *_flags(target=target)])


def diff(a: _Path, b: _Path, *, tolerance: float | None = None) -> dict[str, Any]:
    """Whether B computes the same as A, and what differs. Weights that differ by at most the tolerance are equal."""
    return _answer("diff", [a, b], ["--json", *_flags(tolerance=tolerance)])


def summary(
    path: _Path, *, signature: str | None = None, shapes: Mapping[str, Sequence[int]] | None = None
) -> dict[str, Any]:
    """Each layer with its shape, parameters and multiply-adds. The shapes give the sizes of inputs, by key."""
    sizes = [f"--shape={key}={','.join(map(str, shape))}" for key, shape in (shapes or {}).items()]
    return _answer("summary", [path], ["--json", *_flags(signature=signature), *sizes])


class View:
    """A server that shows one model at `url`, until `stop` is called or Python ends."""

    def __init__(self, path: _Path, port: int) -> None:
        with tempfile.TemporaryFile() as stderr:
            command = _command("serve", [path], _flags(port=port))
            self._server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=stderr)
            assert self._server.stdout is not None
            address = re.search(r"http://\S+", self._server.stdout.readline().decode())
            if address is None:
                self._server.communicate()
                stderr.seek(0)
                raise _failure(stderr.read())
        self.url: str = address[0]
        atexit.register(self.stop)

    def stop(self) -> None:
        """Ends the server. Calling it again does nothing."""
        atexit.unregister(self.stop)
        if self._server.returncode is None:
            self._server.terminate()
            self._server.communicate()

    def __enter__(self) -> View:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"<tfloupe.View at {self.url}>" if self._server.poll() is None else "<tfloupe.View, stopped>"


def _free_port() -> int:
    """Prefers the usual ports, at which the browser has the page stored already."""
    for port in range(_USUAL_PORT, _USUAL_PORT + 10):
        try:
            socket.create_server(("127.0.0.1", port)).close()
        except OSError:
            continue
        return port
    return 0


def view(path: _Path, *, port: int | None = None, height: int = 700) -> View:
    """Shows the model in the notebook's cell, or else in a browser."""
    shown = View(path, _free_port() if port is None else port)
    ipython = sys.modules.get("IPython")
    if ipython is not None and hasattr(ipython.get_ipython(), "kernel"):
        frame = (
            f'<iframe src="{html.escape(shown.url)}" title="tfloupe" allow="clipboard-write"'
            f' style="width: 100%; height: {height:d}px; border: 0"></iframe>'
        )
        ipython.display.display({"text/html": frame, "text/plain": shown.url}, raw=True)
    else:
        webbrowser.open(shown.url)
    return shown
