"""The English heteronym model's accuracy on held-back sentences, and the time that reading takes.

    python benchmarks/reading.py homographs-train.tsv BOOK... [--against OLD_CHECKOUT]

The books, all in one language, are repeated to make 500 pages. benchmarks/polyphones.py measures the Mandarin model.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import harness
from features_inputs import book_of, paragraphs_of, write_txt

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "scripts" / "reading"))

from heteronym_data import Example, judge, wikipedia, written  # noqa: E402

SURE = 0.9  # below this, `tenuto read --doubts` lists a choice
LINES = {"no heteronym": "Good morning to you.", "a heteronym": "I read it last week."}


def accuracy(name: str, examples: list[Example]) -> None:
    counts = Counter((each.form, each.reading) for each in examples if each.part == "training")
    usual = {form: reading for (form, reading), _ in reversed(counts.most_common())}
    held = [each for each in examples if each.part == "held back"]
    judged = [judge(each) for each in held]
    wrong = [confidence for right, confidence in judged if not right]
    shares = (
        sum(usual.get(each.form) == each.reading for each in held) / len(held),
        1 - len(wrong) / len(held),
        sum(confidence for _, confidence in judged) / len(held),
        sum(confidence < SURE for _, confidence in judged) / len(held),
        sum(confidence < SURE for confidence in wrong) / max(len(wrong), 1),
    )
    harness.row([name, len(held), *(f"{share:.1%}" for share in shares)])


def seconds(checkout: Path, arguments: list[str], repeats: int) -> float:
    """The best of several runs of the whole command. The first may also fill the cache."""
    environment = os.environ | {"PYTHONPATH": str(checkout / "src")}
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        command = [sys.executable, "-m", "tenuto", "read", *arguments]
        subprocess.run(command, env=environment, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("wikipedia", type=Path, help="the training split of Wikipedia Homograph Data")
    parser.add_argument("books", nargs="*", type=Path)
    parser.add_argument("--against", type=Path, help="another checkout, to time as well")
    options = parser.parse_args()

    harness.header(
        "Held back", "Words", "Commonest reading", "Right", "Mean confidence", "Listed", "Errors listed"
    )
    accuracy("Wikipedia", list(wikipedia(options.wikipedia)))
    accuracy("Written for Tenuto", list(written()))
    if not options.books:
        return
    checkouts = [ROOT, *filter(None, [options.against])]
    print()
    harness.header("Seconds to read", *(each.name for each in checkouts))
    with tempfile.TemporaryDirectory() as folder:
        book = Path(folder) / "book.txt"
        write_txt(book_of(paragraphs_of(options.books), 500), book)
        jobs = [(f"A line with {name}", ["--text", line], 5) for name, line in LINES.items()]
        for name, arguments, repeats in (*jobs, ("500 pages", [str(book)], 3)):
            harness.row([name, *(f"{seconds(each, arguments, repeats):.2f}" for each in checkouts)])


if __name__ == "__main__":
    main()
