"""Blends the weights of two graphs from one line of training, and turns down the noise among the low harmonics.

The losses answer doubt about a harmonic with noise, so a trained network is a little breathier than its teacher.
"""

import argparse
from pathlib import Path

from network import Network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs=2, type=Path, help="before and after fine-tuning with train.py")
    parser.add_argument("--share", type=float, default=0.85, help="of the second graph")
    parser.add_argument("--noise", type=float, default=0.85, help="the gain of the low noise")
    parser.add_argument("-o", "--output", type=Path, required=True, help="renderer.onnx")
    options = parser.parse_args()

    network, tuned = Network(), Network()
    network.load(options.graphs[0])
    tuned.load(options.graphs[1])
    ends = tuned.state_dict()
    network.load_state_dict(
        {name: start.lerp(ends[name], options.share) for name, start in network.state_dict().items()}
    )
    network.scale_low_noise(options.noise)
    network.export(options.output)


if __name__ == "__main__":
    main()
