"""Writes the op registry of the installed TensorFlow to FOLDER/VERSION_PRODUCER.pb.

Usage: python dump.py FOLDER. It runs on TensorFlow 1.14 and later.
"""

import sys
from pathlib import Path

import tensorflow as tf

try:
    from tensorflow.python.client import pywrap_tf_session as c_api
except ImportError:  # before 2.2
    from tensorflow.python import pywrap_tensorflow as c_api


def main(folder: Path) -> None:
    op_list: bytes = c_api.TF_GetBuffer(c_api.TF_GetAllOpList())
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{tf.version.VERSION}_{tf.version.GRAPH_DEF_VERSION}.pb").write_bytes(op_list)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
