"""The array type that stages pass to each other."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
