"""Checks tfloupe's exports against TensorFlow's own readers. It needs TensorFlow 2.19.

    check_numpy.py TFLOUPE MANIFEST    compare every tensor of every case in a corpus manifest
    check_numpy.py --record MANIFEST   rewrite the .npz files beside this script, for the Go tests
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import tensorflow as tf
from google.protobuf import text_format

RECORDED = ("dtypes", "dtypes_narrow", "partitioned", "format_v1")

Arrays = dict[str, np.ndarray]


def as_numpy_type(value: tf.Tensor) -> np.ndarray:
    """Converts to the type that docs/weights.md promises."""
    array = np.asarray(value.numpy())
    name = array.dtype.name
    if value.dtype == tf.string:
        return array.astype("S")
    if array.dtype.names:  # quantized
        return array.view(array.dtype[0])
    if name.startswith(("bfloat", "float8")):
        return array.astype(np.float32)
    if name in ("int4", "uint4"):
        return array.astype(name.replace("4", "8"))
    return array


def read_checkpoint(prefix: Path, report: dict) -> Arrays:
    arrays = {}
    for key, record in report["tensors"].items():
        if record["head"] is not None:
            dtype = tf.as_dtype(record["dtype"])
            (value,) = tf.raw_ops.RestoreV2(prefix=str(prefix), tensor_names=[key], shape_and_slices=[""], dtypes=[dtype])
            arrays[key] = as_numpy_type(value)
    return arrays


def read_constants(path: Path) -> Arrays:
    graph = tf.compat.v1.GraphDef()
    if path.suffix == ".pbtxt":
        text_format.Parse(path.read_text(), graph)
    else:
        graph.ParseFromString(path.read_bytes())
    protos = {node.name: node.attr["value"].tensor for node in graph.node if node.op == "Const"}
    return {
        name: as_numpy_type(tf.io.parse_tensor(proto.SerializeToString(), proto.dtype))
        for name, proto in protos.items()
    }


def cases(manifest: Path) -> Iterator[tuple[str, Path, Arrays]]:
    """Yields each case's name, its path, and the tensors that TensorFlow reads from it."""
    for case in json.loads(manifest.read_text())["cases"]:
        path = manifest.parent / case["path"]
        report = json.loads((manifest.parent / case["expected"]).read_text())
        folder = path if path.is_dir() else path.parent
        if report["format"] == "saved_model":
            folder /= "variables"
        if checkpoint := report["checkpoint"]:
            yield case["name"], path, read_checkpoint(folder / checkpoint["prefix"], checkpoint)
        elif report["format"] == "graph_def":
            yield case["name"], path, read_constants(path)


def is_same(ours: np.ndarray, theirs: np.ndarray) -> bool:
    is_float = theirs.dtype.kind in "fc"
    return ours.dtype == theirs.dtype and np.array_equal(ours, theirs, equal_nan=is_float)


def check(tfloupe: str, manifest: Path, scratch: Path) -> int:
    passed = failed = 0
    for name, path, arrays in cases(manifest):
        # Thousands of keys are read at once, from an archive of the same .npy files.
        bundle = scratch / "all.npz"
        if at_once := len(arrays) > 500:
            subprocess.run([tfloupe, "export", path, "--out", bundle], check=True, capture_output=True)
            exported = np.load(bundle)
        for key, theirs in arrays.items():
            if not at_once:
                subprocess.run([tfloupe, "tensor", "--out", scratch / "one.npy", "--", path, key], check=True, capture_output=True)
            if is_same(exported[key] if at_once else np.load(scratch / "one.npy"), theirs):
                passed += 1
            else:
                failed += 1
                print(f"{name}: {key!r} differs")
    print(f"{passed} passed, {failed} failed")
    return failed


def record(manifest: Path) -> None:
    for name, _, arrays in cases(manifest):
        if (short := name.removeprefix("generated/")) in RECORDED:
            np.savez_compressed(Path(__file__).with_name(f"{short}.npz"), **arrays)


if __name__ == "__main__":
    if sys.argv[1] == "--record":
        record(Path(sys.argv[2]))
    else:
        with tempfile.TemporaryDirectory() as folder:
            sys.exit(check(sys.argv[1], Path(sys.argv[2]), Path(folder)) > 0)
