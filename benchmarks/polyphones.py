"""How often a Mandarin polyphone is read rightly, through `pronounce`, on sentences that were held back.

python benchmarks/polyphones.py ../shared/data/reading/polyphones-dev.tsv
"""

import argparse
import sys
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from tenuto.documents import parse
from tenuto.language import pronounce

sys.path.insert(0, str(Path(__file__).parents[1] / "scripts" / "reading" / "mandarin"))
from examples import Example, encyclopaedia, everyday

BANDS = (0, 0.7, 0.9, 0.99, 1.01)


class Result(NamedTuple):
    said: str
    right: bool
    confidence: float | None  # if the model was asked


def judge(example: Example) -> Result:
    script = pronounce(parse(example.text), main="zh")
    units = [unit for sentence in script.sentences() for unit in sentence.units]
    places = [at for at, unit in enumerate(units) for letter in unit.text if letter == example.letter]
    unit, *rest = units[places[example.text.count(example.letter, 0, example.at)] :]
    following = next((each.pinyin.split()[0] for each in rest if each.pinyin not in ("", "r5")), "")
    # The labels are from before sandhi, which may have raised the next syllable too.
    is_raised = example.pinyin[-1] == "3" and following.endswith(("2", "3"))
    right = unit.pinyin == example.pinyin or (is_raised and unit.pinyin == example.pinyin[:-1] + "2")
    choice = getattr(unit, "choice", None)  # the first release has none
    # A second tone that the model chose, such as meng2 for meng3, is no sandhi.
    right &= not (choice and example.pinyin in choice.others)
    return Result(unit.pinyin, right, choice and choice.confidence)


def report(name: str, examples: list[Example], show_misses: bool) -> None:
    results = [judge(example) for example in examples]
    misses = [pair for pair in zip(examples, results, strict=True) if not pair[1].right]
    for (text, at, pinyin), result in misses if show_misses else ():
        print(text[max(0, at - 6) : at + 7], text[at], pinyin, result.said)
    count = len(results) - len(misses)
    neutral = sum(got.said == meant.pinyin[:-1] + "5" and not got.confidence for meant, got in misses)
    print(f"{name}: {count} of {len(results)}, {count / len(results):.2%}")
    print(f"  misses that are a listed word's neutral tone: {neutral}")
    for low, high in pairwise(BANDS):
        if band := [each[1:] for each in results if each.confidence and low <= each.confidence < high]:
            right, claimed = (sum(column) / len(band) for column in zip(*band, strict=True))
            print(f"  confidence from {low}: {len(band)} readings, {claimed:.1%} claimed, {right:.1%} right")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "cpp", type=Path, nargs="?", default=Path("../shared/data/reading/polyphones-dev.tsv")
    )
    parser.add_argument("--part", choices=["held", "dev"], default="held", help="make choices on dev only")
    options = parser.parse_args()
    for name, examples in (("CPP", encyclopaedia(options.cpp)), ("Everyday", everyday())):
        report(name, [each for each in examples if each.part == options.part], options.part == "dev")


if __name__ == "__main__":
    main()
