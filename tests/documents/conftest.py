"""Ordinary documents: they have lists, brackets, labels and lone numbers, but no notes and no page furniture."""

import random
import re
from typing import NamedTuple

import pytest

from tenuto.language import pronounce


class Block(NamedTuple):
    kind: str  # "heading", "paragraph" or "item", which is one of a bulleted list
    text: str


# {a} and {b} are nouns, {n} and {m} are numbers, and {i} counts the lines of a list.
ENGLISH = {
    "nouns": ["ferry", "kettle", "ladder", "garden", "window", "letter", "basket", "engine", "lamp", "river"],
    "headings": ["The {a}", "Step {n}", "Day {n}", "About the {a}", "March {n}"],
    "sentences": [
        "The {a} stood beside the {b} all through the long afternoon.",
        "We counted {n} of them, and then {m} more.",
        "She took the {a} (the old one) and left the {b}.",
        "It was late. (But the {a} could wait.)",
        "Open the {a} (MAIN MENU) now.",
        "Use the {a} [index] here, and press [Enter].",
        "Read {a}[{n}] before {b}[{m}].",
        "The answer is [{n}].",
        "Choose option[A] or option[B].",
        "“Is that the {a}?” he asked.",
    ],
    "alone": [
        "{n}",
        "{m}",
        "(I never saw the {a}.)",
        "DO NOT TOUCH: IT IS HOT.",
        "WARNING: the {a} is hot.",
        "Note: bring a {a}.",
        "{n} hours later, the {a} had gone.",
        "What to bring:",
    ],
    "labels": ["{i}. ", "({i}) ", "[{i}] ", "[{letter}] ", "Step {i}: "],
    "items": ["Bring the {a}.", "Wash the {a} and the {b}.", "A spare {a}"],
    "space": " ",
}
MANDARIN = {
    "nouns": ["渡船", "水壶", "梯子", "花园", "窗户", "书信", "篮子", "机器", "台灯", "小河"],
    "headings": ["{a}的故事", "第{n}天", "步骤{n}", "关于{a}"],
    "sentences": [
        "整个下午，{a}都在{b}旁边。",
        "我们数了{n}个，后来又数了{m}个。",
        "她拿走了{a}（旧的那个），留下了{b}。",
        "打开【{a}】，选择【{b}】。",
        "点击（暂停音乐）按钮。",
        "他得了【{n}】分。",
        "做法如下①清洗{a}②擦干{b}。",
        "如果第①步失败，请重试。",
        "他问：“那是{a}吗？”",
    ],
    "alone": ["{n}", "{m}", "（我没有见过{a}。）", "注意：{a}很烫。", "请按以下步骤操作："],
    "labels": ["{i}、", "（{i}）", "{ring}", "【{i}】", "第{i}步："],
    "items": ["带上{a}。", "把{a}和{b}洗干净。", "备用的{a}"],
    "space": "",
}


def _blocks(seed, language):
    draw, parts = random.Random(f"{seed}{language}"), {"en": ENGLISH, "zh": MANDARIN}[language]

    def filled(kind):
        a, b = draw.sample(parts["nouns"], 2)
        return draw.choice(parts[kind]).format(a=a, b=b, n=draw.randint(1, 9), m=draw.randint(10, 999))

    def prose():
        return Block("paragraph", parts["space"].join(filled("sentences") for _ in range(draw.randint(1, 3))))

    yield prose()
    for kind in draw.choices(["prose", "heading", "alone", "labelled", "bullets"], [4, 1, 3, 2, 1], k=10):
        label, count = draw.choice(parts["labels"]), draw.randint(1, 4)
        if kind == "alone":
            yield Block("paragraph", filled("alone"))
        elif kind == "bullets":
            yield from (Block("item", filled("items")) for _ in range(count))
        elif kind == "labelled":
            for i in range(count):
                yield Block(
                    "paragraph", label.format(i=i + 1, letter="ABCD"[i], ring="①②③④"[i]) + filled("items")
                )
        else:
            yield from [Block("heading", filled("headings"))] * (kind == "heading")
            yield prose()


@pytest.fixture(scope="session")
def ordinary():
    """`ordinary(seed, "en" or "zh")` gives a document's blocks, for a test to write in its own format."""
    return lambda seed, language: list(_blocks(seed, language))


@pytest.fixture(scope="session")
def assert_all_spoken():
    """Every letter and digit of the blocks is in a unit of the script, in order, and nothing is left out."""

    def check(script, blocks):
        script = pronounce(script)
        assert (script.left_out, script.unspoken) == ((), ())
        said = "".join(unit.text for sentence in script.sentences() for unit in sentence.units)
        assert re.sub(r"\W", "", said) == re.sub(r"\W", "", "".join(block.text for block in blocks))

    return check
