"""Compares ways of giving the suffix 儿 to Kokoro, by recognition and by the time that it adds to its syllable.

python benchmarks/erhua.py
"""

import re
from dataclasses import replace

from pypinyin import lazy_pinyin
from transformers import pipeline

import tenuto
from tenuto.audio.resample import resample_for_judges
from tenuto.documents import parse
from tenuto.evaluation.metrics.wer import error_rate
from tenuto.language import pronounce
from tenuto.language.mandarin.traditional import simplify

SENTENCES = """
咱们一块儿去吧 孩子们出去玩儿了 请等一会儿再来 这儿的风很大 今天有点儿冷 你去哪儿买菜 那儿没有人 小孩儿在哭
这事儿不难办 我们聊天儿去 他差点儿摔倒 这花儿真好看 他干活儿很快 你有空儿就来 这味儿真香 他没劲儿了
给我一份儿炒饭 一半儿给你吧 他在旁边儿站着 把瓶盖儿打开 我想吃冰棍儿了 这首歌儿很好听 那个老头儿走了 鸟儿飞走了
你慢点儿走 大伙儿都来了 他一个劲儿地哭 饺子馅儿太咸 没门儿的事 我们去遛弯儿吧 小猫儿睡着了 门口儿有棵树
""".split()  # noqa: SIM905
VOICES = ("pipa", "sheng")
# Each takes the syllable's phonemes, and gives them and the suffix's.
WAYS = {
    "ɚ after the whole syllable, as Tenuto does": lambda sounds: (sounds, "ɚ"),
    "ɻ after the whole syllable": lambda sounds: (sounds, "ɻ"),
    "ɻ in place of n or i": lambda sounds: (re.sub(r"n$|(?<=[ae])i(?=\W?$)", "", sounds), "ɻ"),
    "ɚ in place of n or i": lambda sounds: (re.sub(r"n$|(?<=[ae])i(?=\W?$)", "", sounds), "ɚ"),
}


def syllables(text: str) -> list[str]:
    return lazy_pinyin(re.sub("[^一-鿿]|儿", "", simplify(text)))


def script(sentences, way):
    whole = pronounce(parse("。".join(sentences) + "。"))
    (chapter,) = whole.chapters
    (paragraph,) = chapter.paragraphs
    changed = []
    for sentence in paragraph.sentences:
        units = list(sentence.units)
        for at in (at for at, unit in enumerate(units) if unit.pinyin == "r5"):
            for index, sounds in zip((at - 1, at), way(units[at - 1].phonemes), strict=True):
                units[index] = replace(units[index], phonemes=sounds)
        changed.append(replace(sentence, units=tuple(units)))
    paragraphs = (replace(paragraph, sentences=tuple(changed)),)
    return replace(whole, chapters=(replace(chapter, paragraphs=paragraphs),))


def main() -> None:
    whisper = pipeline("automatic-speech-recognition", "openai/whisper-small")
    narrators = [tenuto.Narrator(voice=voice) for voice in VOICES]
    groups = list(zip(narrators, (SENTENCES[::2], SENTENCES[1::2]), strict=True))
    plain = sum(
        narrator.speak("。".join(group).replace("儿", "") + "。").timings.duration
        for narrator, group in groups
    )
    for name, way in WAYS.items():
        heard, seconds = "", 0.0
        for narrator, group in groups:
            speech = narrator.speak(script(group, way))
            seconds += speech.timings.duration
            times = speech.timings.sentences
            rate = speech.sample_rate
            clips = [
                speech.samples[max(0, int((each.start - 0.1) * rate)) : int((each.end + 0.15) * rate)]
                for each in times
            ]
            audio = resample_for_judges(clips, rate, 16000)[: 30 * 16000]
            heard += whisper(audio, generate_kwargs={"language": "zh", "num_beams": 1})["text"]
        errors = error_rate(syllables("".join(SENTENCES[::2] + SENTENCES[1::2])), syllables(heard))
        added = 1000 * (seconds - plain) / len(SENTENCES)
        print(
            f"{name}: errors {errors:.3f}, 儿 heard {simplify(heard).count('儿')} times, {added:.0f} ms added"
        )
        print(" ", heard, flush=True)


if __name__ == "__main__":
    main()
