"""Writes the models beside this file, whose inputs need more than zeros. Run it with TensorFlow 2.19."""

import os
import shutil
from pathlib import Path

os.environ["TF_FLAG_SAVED_MODEL_FINGERPRINTING"] = "false"

import tensorflow as tf

HERE = Path(__file__).resolve().parent
BATCH = tf.TensorSpec([None], tf.string)
Outputs = dict[str, tf.Tensor]


def brightness(encoded: tf.Tensor) -> tf.Tensor:
    return tf.reduce_sum(tf.cast(tf.io.decode_jpeg(encoded, channels=3), tf.float32))


@tf.function
def as_batch(strings: tf.Tensor) -> tf.Tensor:
    return tf.reshape(strings, [-1])


@tf.function
def parse(strings: tf.Tensor) -> tf.Tensor:
    features = {
        "grid": tf.io.FixedLenFeature([2, 3], tf.float32),
        "level": tf.io.FixedLenFeature([2], tf.int64, default_value=[7, 8]),
        "steps": tf.io.FixedLenSequenceFeature([2], tf.float32, allow_missing=True, default_value=-1.0),
        "words": tf.io.RaggedFeature(tf.string),
        'a "b"\n\\u000a??/ 重😀': tf.io.VarLenFeature(tf.int64),
    }
    return tf.reduce_sum(tf.io.parse_example(strings, features)["grid"])


class Awkward(tf.Module):
    @tf.function(input_signature=[BATCH])
    def nested(self, examples: tf.Tensor) -> Outputs:
        batch = as_batch(examples)
        return {"total": tf.cond(tf.size(batch) > 0, lambda: parse(batch), lambda: 0.0)}

    @tf.function(input_signature=[BATCH])
    def photos(self, examples: tf.Tensor) -> Outputs:
        def one(example: tf.Tensor) -> tf.Tensor:
            return brightness(tf.io.parse_single_example(example, {"photo": tf.io.FixedLenFeature([], tf.string)})["photo"])

        return {"brightness": tf.map_fn(one, examples, fn_output_signature=tf.float32)}

    @tf.function(input_signature=[BATCH, BATCH])
    def images(self, image_bytes: tf.Tensor, caption: tf.Tensor) -> Outputs:
        return {"brightness": tf.map_fn(brightness, image_bytes, fn_output_signature=tf.float32), "caption": caption}

    @tf.function(input_signature=[BATCH])
    def sequence(self, examples: tf.Tensor) -> Outputs:
        lists = {
            "clicks": tf.io.FixedLenSequenceFeature([2], tf.float32),
            "notes": tf.io.FixedLenSequenceFeature([], tf.string, allow_missing=True),
        }
        context, steps, _ = tf.io.parse_sequence_example(examples, {"user": tf.io.FixedLenFeature([], tf.int64)}, lists)
        return {"user": context["user"], "clicks": steps["clicks"]}

    @tf.function(input_signature=[BATCH])
    def dataset(self, examples: tf.Tensor) -> Outputs:
        rows = tf.data.Dataset.from_tensor_slices(examples)
        rows = rows.map(lambda row: tf.io.parse_single_example(row, {"age": tf.io.FixedLenFeature([], tf.int64)}))
        return rows.batch(1024).get_single_element()

    @tf.function(input_signature=[tf.RaggedTensorSpec([2, None, None, 3], tf.float32, 2, tf.int32)])
    def ragged(self, rows: tf.RaggedTensor) -> dict[str, tf.Tensor | tf.RaggedTensor]:
        checked = tf.RaggedTensor.from_nested_row_splits(rows.flat_values, rows.nested_row_splits)
        return {"padded": checked.to_tensor(), "same": checked}

    @tf.function(input_signature=[tf.TensorSpec([None], tf.float16, "Half"), tf.TensorSpec([], tf.complex64, "a-b")])
    def rare(self, first: tf.Tensor, second: tf.Tensor) -> Outputs:
        return {"first": first, "second": second}


def save_tf2() -> None:
    module = Awkward()
    names = ["nested", "photos", "images", "sequence", "dataset", "ragged", "rare"]
    tf.saved_model.save(module, str(HERE / "tf2"), signatures={name: getattr(module, name) for name in names})


def save_tf1() -> None:
    v1 = tf.compat.v1
    v1.disable_control_flow_v2()
    with v1.Session(graph=tf.Graph()) as session:
        examples = v1.placeholder(tf.string, name="examples")
        parsed = v1.parse_example(examples, {"x": tf.io.FixedLenFeature([2], tf.float32), "id": tf.io.FixedLenFeature([], tf.int64, 0)})
        images = v1.placeholder(tf.string, [None], name="images")
        utilities = v1.saved_model
        signatures = {
            "serving_default": utilities.classification_signature_def(examples, None, parsed["x"]),
            "images": utilities.predict_signature_def({"images": images}, {"y": tf.map_fn(brightness, images, tf.float32)}),
            "run": utilities.build_signature_def(outputs={"done": v1.TensorInfo(name=tf.no_op("done").name, dtype=tf.float32.as_datatype_enum)}),
        }
        builder = utilities.Builder(str(HERE / "tf1"))
        builder.add_meta_graph_and_variables(session, ["serve"], signatures)
        builder.save()


if __name__ == "__main__":
    for name in ("tf1", "tf2"):
        shutil.rmtree(HERE / name, ignore_errors=True)
    save_tf2()
    save_tf1()
