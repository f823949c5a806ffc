"""Numbers and signs keep their meaning: each is said, or else reported."""

import csv
import random
import re
import time
import unicodedata
from pathlib import Path
from timeit import timeit

import pytest

from tenuto.documents import parse
from tenuto.language import pronounce
from tenuto.language.english.normalise.numbers import cardinal
from tenuto.script import Chapter, Paragraph, Script


def read(text):
    """With no reader in front, which would take some signs for markup."""
    return pronounce(Script((Chapter("", (Paragraph(text),)),)))


def words(text):
    return " ".join(re.findall(r"[\w']+", text.lower()))


def said(script):
    return words(" ".join(unit.spoken for sentence in script.sentences() for unit in sentence.units))


def test_figures_as_documents_write_them():
    """The cases are model-labelled, and the rules were mended with them in view."""
    with Path(__file__).with_name("figure-cases.tsv").open(encoding="utf-8") as file:
        cases = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    got = {case["written"]: pronounce(parse(case["written"])) for case in cases}
    assert {
        text: (said(script), " ".join(x.text for x in script.unspoken)) for text, script in got.items()
    } == {case["written"]: (words(case["spoken"]), case["reported"] or "") for case in cases}


@pytest.mark.parametrize("gap", [",", " ", "\u00a0", "\u2009", "\u202f", "'", "’", "_"])
def test_grouped_digits_keep_their_value(gap):
    chance = random.Random(gap)
    for _ in range(60):
        value = chance.randrange(1000, 10 ** chance.randrange(4, 12))
        script = pronounce(parse(f"We counted {value:,} stars.".replace(",", gap)))
        assert said(script) == words(f"We counted {cardinal(value)} stars"), value


def test_every_sign_of_a_sum_is_said():
    signs = {"+": "plus", "-": "minus", "−": "minus", "*": "times", "×": "times", "÷": "divided by"}
    relations = {
        "=": "equals",
        "<": "is less than",
        ">=": "is greater than or equal to",
        "!=": "is not equal to",
    }
    chance = random.Random(2)
    for _ in range(400):
        terms = [chance.choice([chance.randrange(30), chance.randrange(1000), "x", "n"]) for _ in range(4)]
        between = [
            *chance.choices(list(signs.items()), k=2),
            chance.choice(list(relations.items())),
            ("", ""),
        ]
        gap = chance.choice(["", " "])
        text = "".join(f"{term}{gap}{sign}{gap}" for term, (sign, _) in zip(terms, between, strict=True))
        names = (cardinal(term) if isinstance(term, int) else term for term in terms)
        right = " ".join(f"{name} {word}" for name, (_, word) in zip(names, between, strict=True))
        assert said(read(f"So {text.strip()}.")) == words(f"So {right}"), text


@pytest.mark.parametrize(("frame", "filler"), [("It is {} here.", "it is here"), ("它是{}吧。", "它 是 吧")])
def test_no_sign_between_two_numbers_vanishes(frame, filler):
    """Whatever the sign means, the result differs from the two numbers alone, or the sign is reported."""
    chance = random.Random(3)
    for sign in [*"-–−+*×÷/／^=<>≤≥≠≈~～·|\\%&@#±→:", "<=", ">=", "!=", "->", "**", "<<"]:
        for _ in range(8):
            low, high = chance.randrange(32, 49), chance.randrange(71, 99)
            script = read(frame.format(f"{low}{sign}{high}"))
            alone = said(read(frame.format(f"{low}; {high}")))
            assert script.unspoken or said(script) != alone, (low, sign, high)


def test_no_digit_or_symbol_vanishes_from_any_jumble():
    pieces = [
        *"-–−+*×/^=<>~!.,:()$€%°'\"e x²⁻½πΔ#",
        " ",
        " ",
        " - ",
        "USD",
        "May ",
        " kg",
        "1",
        "07",
        "250",
        "1999",
        "000",
    ]
    chance = random.Random(4)
    for _ in range(600):
        text = "So " + " ".join("".join(chance.choices(pieces, k=chance.randrange(1, 12))).split())
        (paragraph,) = read(text).paragraphs()
        kept = {
            at for x in paragraph.sentences for u in x.units for at in range(u.offset, u.offset + len(u.text))
        }
        kept |= {x.place.column - 1 + at for x in paragraph.unspoken for at in range(len(x.text))}
        owed = {at for at, sign in enumerate(text) if unicodedata.category(sign)[0] in "LNS" or sign in "%*#"}
        assert owed <= kept, text


@pytest.mark.parametrize("piece", ["1-", "(1+", "111 ", '1" '])
def test_a_long_row_of_figures_takes_linear_time(piece):
    def cost(count):
        return timeit(lambda: read(piece * count), timer=time.process_time, number=1)  # with no collection

    cost(20)
    assert cost(600) < 10 * cost(100) + 0.05
