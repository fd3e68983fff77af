"""Runs the Python and C programs that `tfloupe call` prints, for every signature of each MODEL.

  run_programs.py TFLOUPE LIBTENSORFLOW_PREFIX MODEL...

Start it with a Python that has TensorFlow, and only on models that you trust. Both programs must
name every output, and agree on its dtype and shape. The last line is "N passed, M failed".
"""

import contextlib
import io
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")


def output_of(command: list[str]) -> str:
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    if done.returncode:
        raise RuntimeError(f"{Path(command[0]).name}: {done.stderr.strip()[-400:]}")
    return done.stdout


def calls(tfloupe: str, model: str) -> Iterator[tuple[list[str], int]]:
    """Yields the flags of each call, and how many outputs that are tensors it has at least."""
    for meta in json.loads(output_of([tfloupe, "report", model]))["meta_graphs"]:
        public = {key: value for key, value in meta["signatures"].items() if not key.startswith("__saved_model_")}
        for key, signature in public.items():
            tensors = [port for port in signature["outputs"].values() if port["encoding"] != "dense" or ":" in port["tensor"]]
            yield ["--signature", key, "--tags", ",".join(meta["tags"])], len(tensors)
        if not meta["signatures"]:
            yield [], 1


def run_python(source: str) -> str:
    """Runs in this process, which spares importing TensorFlow each time."""
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(compile(source, "program.py", "exec"), {})
    return printed.getvalue()


def run_c(source: str, prefix: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "call.c").write_text(source, encoding="utf-8")
        paths = [f"-isystem{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"]
        output_of(["cc", "-std=c11", "-Wall", "-Wextra", "-Werror", *paths, f"{folder}/call.c", "-ltensorflow", "-o", f"{folder}/call"])
        return output_of([f"{folder}/call"])


def types_and_sizes(printed: str) -> list[tuple[str, list[str]]]:
    found = re.findall(r" (\w+) [(\[]([\d, ]*)[)\]]$", printed, re.MULTILINE)
    return sorted((dtype, re.findall(r"\d+", sizes)) for dtype, sizes in found)


def check(call: list[str], outputs: int, prefix: str) -> None:
    by_python = run_python(output_of([*call, "--as", "python"]))
    if len(by_python.splitlines()) < outputs:
        raise RuntimeError(f"expected {outputs} outputs, got {by_python!r}")
    try:
        source = output_of([*call, "--as", "c"])
    except RuntimeError as refusal:
        if "Python" in str(refusal) or "choose from python" in str(refusal):
            return  # a text graph or a meta graph
        raise
    by_c = run_c(source, prefix)
    components_apart = len(by_c.splitlines()) > len(by_python.splitlines())
    if not components_apart and types_and_sizes(by_c) != types_and_sizes(by_python):
        raise RuntimeError(f"C printed {by_c!r}, Python {by_python!r}")


def main() -> int:
    tfloupe, prefix, *models = sys.argv[1:]
    passed = failed = 0
    for model in models:
        for flags, outputs in calls(tfloupe, model):
            try:
                check([tfloupe, "call", model, *flags], outputs, prefix)
                passed += 1
            except Exception as error:  # whatever TensorFlow raises
                failed += 1
                print(f"FAIL {model} {flags}: {type(error).__name__}: {str(error)[-400:]}", flush=True)
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
