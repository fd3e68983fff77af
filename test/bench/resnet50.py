"""Saves one ResNet-50 in three formats, for `make bench MODELS=FOLDER`. It needs TensorFlow with Keras 3.

  resnet50.py FOLDER
"""

import sys
from pathlib import Path

import keras

folder = Path(sys.argv[1])
model = keras.applications.ResNet50(weights=None)
for ending in ("keras", "h5"):
    (folder / f"resnet50_{ending}").mkdir(parents=True, exist_ok=True)
    model.save(str(folder / f"resnet50_{ending}" / f"model.{ending}"))
model.export(str(folder / "resnet50"), verbose=False)
