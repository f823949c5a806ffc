"""Local text-to-speech for long English and Mandarin text."""

import os

# ONNX Runtime reads this once, as it starts, and our dependencies start it too.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
