"""Who speaks each quotation, against labelled novels in the form of the Project Dialogism Novel Corpus.

    python benchmarks/speakers.py CORPUS/data HardTimes TheAwakening

Each novel's folder has novel_text.txt, quotation_info.csv and character_info.csv. Tenuto sees only the text.
A quotation counts once, by its first part. One that Tenuto does not find counts as not given a speaker.
"""

import argparse
import ast
import csv
import time
from bisect import bisect_right
from collections import Counter
from itertools import accumulate
from pathlib import Path

import tenuto
from tenuto.casting import cast
from tenuto.casting.values import key


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def answers(folder):
    """Each labelled quotation with Tenuto's, and the labelled character that each of Tenuto's names stands for."""
    text = (folder / "novel_text.txt").read_text("utf-8")
    script = tenuto.parse(text)
    casting = cast(script)
    lines, paragraphs = (
        [0, *accumulate(len(line) + 1 for line in text.split("\n"))],
        list(script.paragraphs()),
    )

    def offset(quote, at):
        place = paragraphs[quote.paragraph].origin.place(at)
        return lines[place.line - 1] + place.column - 1

    starts = [offset(quote, quote.start) for quote in casting.quotes]
    pairs = []
    for row in rows(folder / "quotation_info.csv"):
        start, end = ast.literal_eval(row["quoteByteSpans"])[0]
        middle = min(start + 3, (start + end) // 2)
        quote = casting.quotes[bisect_right(starts, middle) - 1]
        pairs.append(
            (row, quote if offset(quote, quote.start) <= middle <= offset(quote, quote.end - 1) else None)
        )
    people = [
        set(map(key, (*ast.literal_eval(row["Aliases"]), row["Main Name"])))
        for row in rows(folder / "character_info.csv")
    ]

    def identity(role):
        """All the labelled names of whoever has the first of its names that the labels know."""
        found = (set().union(*(x for x in people if key(name) in x)) for name in (role.name, *role.aliases))
        return next(filter(None, found), set())

    return pairs, {role.name: identity(role) for role in casting.cast.roles}


def count(pairs, identities):
    """`one voice` is right only in the voice that most of that character's lines have."""
    given = [(row["speaker"], quote.speaker) for row, quote in pairs if quote and quote.speaker]
    right = Counter((true, name) for true, name in given if key(true) in identities[name])
    largest = {true: total for (true, _), total in reversed(right.most_common())}
    return Counter(all=len(pairs), given=len(given), right=right.total(), one_voice=sum(largest.values()))


def show(name, total):
    print(
        f"{name:20} {total['all']:5} quotations, {total['right'] / total['all']:.1%} right,"
        f" {total['right'] / total['given']:.1%} of those given a speaker;"
        f" {total['one_voice'] / total['all']:.1%} in the character's one main voice"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("novels", nargs="+")
    options = parser.parse_args()
    totals, slowest = Counter(), 0.0
    for novel in options.novels:
        began = time.process_time()
        total = count(*answers(options.corpus / novel))
        slowest = max(slowest, time.process_time() - began)
        show(novel, total)
        totals += total
    show("All", totals)
    print(f"The slowest took {slowest:.1f} s of one core, with its scoring.")


if __name__ == "__main__":
    main()
