"""Saves one ResNet-50 in each format, for `make bench MODELS=FOLDER`. It needs TensorFlow with Keras 3.

  resnet50.py FOLDER
"""

import sys
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

folder = Path(sys.argv[1])
model = keras.applications.ResNet50(weights=None)
for ending in ("keras", "h5"):
    (folder / f"resnet50_{ending}").mkdir(parents=True, exist_ok=True)
    model.save(str(folder / f"resnet50_{ending}" / f"model.{ending}"))
model.export(str(folder / "resnet50"), verbose=False)

for precision in ("float", "int8"):
    converter = tf.lite.TFLiteConverter.from_saved_model(str(folder / "resnet50"))
    if precision == "int8":
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = lambda: [[np.random.rand(1, 224, 224, 3).astype("float32")]]
        converter.inference_input_type = converter.inference_output_type = tf.int8
    (folder / f"resnet50_{precision}_tflite").mkdir(exist_ok=True)
    (folder / f"resnet50_{precision}_tflite" / "model.tflite").write_bytes(converter.convert())
