"""Exports one EfficientNet-B7 twice, for `make bench MODELS=FOLDER`. It needs TensorFlow with Keras 3.

  efficientnet_b7.py FOLDER
"""

import sys
from pathlib import Path

import keras

for name in ("efficientnet_b7", "efficientnet_b7_again"):
    keras.utils.set_random_seed(0)
    keras.applications.EfficientNetB7(weights=None).export(str(Path(sys.argv[1]) / name), verbose=False)
