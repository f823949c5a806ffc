"""`tenuto train`."""

import json
import math
from argparse import Namespace
from dataclasses import asdict, fields

from tenuto.errors import InputError
from tenuto.runtime.extras import needing


def run(options: Namespace) -> None:
    for name in ("epochs", "learning_rate", "batch", "lora"):
        if (value := getattr(options, name)) is not None and not 0 < value < math.inf:
            raise InputError(f"--{name.replace('_', '-')} is {value}; give a number above 0")
    if not 0 <= options.seed < 1 << 63:
        raise InputError(f"the seed {options.seed} is out of range; use 0 or more")
    with needing("train"):
        from tenuto.training.recipe import Request
        from tenuto.training.trainer import train

        options.manifests = tuple(options.manifests)
        request = Request(**{each.name: getattr(options, each.name) for each in fields(Request)})
        outcome = train(request, shown=True)
    if outcome:
        print(json.dumps(asdict(outcome), ensure_ascii=False))
