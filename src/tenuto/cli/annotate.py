"""`tenuto annotate`."""

import logging
import sys
from argparse import Namespace
from datetime import timedelta

from tenuto.runtime.extras import needing


def run(options: Namespace) -> None:
    arguments = {name: value for name, value in vars(options).items() if name != "command"}
    logging.getLogger("distributed.client").disabled = True  # its tracebacks would bury our one line
    with needing("annotate"):
        from tenuto.analysis.corpus.annotation import annotate

        summary = annotate(**arguments, progress=True)
    lines = [f"dropped {clip}" for clip in summary.examples]
    if summary.dropped:
        lines.append(f"{summary.report} lists every dropped clip ({summary.dropped}) with its reason")
    total, least = summary.kept + summary.dropped, summary.thresholds
    lines.append(
        f"kept {summary.kept} of {total} clip{'s' * (total > 1)} ({timedelta(seconds=round(summary.seconds))}); "
        f"markers start at {least.pitch:g} semitones, {least.volume:g} dB, and {least.longer:g} or "
        f"{least.shorter:g} times the length"
    )
    for line in lines:
        print("tenuto:", " ".join(line.splitlines()), file=sys.stderr)
