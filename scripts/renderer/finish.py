"""Averages the weights of graphs from one line of training, and turns down the noise among the low harmonics.

The losses answer doubt about a harmonic with noise, so a trained network is a little breathier than its teacher.
"""

import argparse
from pathlib import Path

import torch
from network import Network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="+", type=Path, help="as train.py writes them")
    parser.add_argument("--noise", type=float, default=0.45, help="the gain of the low noise")
    parser.add_argument("-o", "--output", type=Path, required=True, help="renderer.onnx")
    options = parser.parse_args()

    networks = [Network() for _ in options.graphs]
    for network, path in zip(networks, options.graphs, strict=True):
        network.load(path)
    states, mean = [each.state_dict() for each in networks], Network()
    mean.load_state_dict({name: torch.stack([each[name] for each in states]).mean(0) for name in states[0]})
    mean.scale_low_noise(options.noise)
    mean.export(options.output)


if __name__ == "__main__":
    main()
