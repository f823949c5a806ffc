"""The default delivery against the plain reading, and the whisper mark, all measured from the audio.

The sentences were written for this benchmark after the rules were. The rise was shaped on others, but its height
was then checked on these, in both languages.
"""

import argparse
from dataclasses import replace
from itertools import pairwise

import numpy as np
from harness import header, row

import tenuto
from tenuto.analysis.prosody.reference import with_units
from tenuto.audio.levels import silent_hops, true_runs
from tenuto.evaluation.metrics.intonation import final_rise
from tenuto.evaluation.metrics.panel import Panel, at_judges_rate
from tenuto.script import PLAIN, Script

SENTENCES = {
    "en": {
        "yes/no": "Have you fed the horses? Was the letter in his pocket? Can we reach the coast by night? "
        "Do they still make cheese? Will your brother be at the wedding? Is this seat taken? You walked all the way? "
        "Shouldn't we call a doctor? Does it hurt? May I borrow your umbrella? If it snows, will the school shut? "
        "Did anyone see the thief? Are those apples ripe? He never wrote back? Would you like some more soup? "
        "Has the baby gone to sleep? You remember the garden, don't you? Could it be a mistake? "
        "Sarah, were you listening? Do you know what time it is?",
        "other": "Where did you put the map? How long has the mill been empty? Why is the kitchen so cold? "
        "Which road leads to the harbour? And who will pay for it? Do you want tea or coffee? "
        "When does the market open? In what year was she born?",
        "statement": "The horses have been fed. The letter was in his pocket. We can reach the coast by night. "
        "They still make cheese. This seat is taken. I walked all the way. It hurts. Nobody saw the thief. "
        "Those apples are ripe. He never wrote back! The baby has gone to sleep. She asked whether it was late.",
        "pauses": "Our neighbour (a retired sailor) kept bees. The second train—the slow one—stops at every village. "
        "She packed the cups (all but two) in straw. His answer — if it was an answer — pleased nobody.",
    },
    "zh": {
        "yes/no": "你喂过马了吗？信在他的口袋里吗？我们天黑以前能到吗？这个座位有人吗？你是一路走来的？"
        "他一直没有回信？孩子睡着了吗？你还记得那个花园吧？你知道现在几点吗？明天真的要下雪？",
        "other": "你把地图放在哪里了？厨房为什么这么冷？你想喝水还是喝酒？他会不会迟到？",
        "statement": "马已经喂过了。信在他的口袋里。这个座位没有人。我是一路走来的。孩子已经睡着了。明天要下雪。",
        "pauses": "我们的邻居（一位退休的水手）养了很多蜜蜂。雨停了，风也小了，孩子们跑出门，在院子里放风筝。"
        "她买了鸡蛋、面粉和白糖，洗干净手，开始做蛋糕。",
    },
}
VOICES = {"viola": "en", "reed": "en", "celesta": "en", "tabor": "en", "pipa": "zh", "sheng": "zh"}
RISE, PAUSE = 2.0, 0.1  # semitones and seconds


def without_delivery(script: Script) -> Script:
    units = (unit for each in script.sentences() for unit in each.units)
    return with_units(script, (replace(unit, delivery=PLAIN) for unit in units))


def rises(speech: tenuto.Speech) -> list[bool]:
    rate = speech.sample_rate
    parts = (
        speech.samples[round(each.start * rate) : round(each.end * rate)] for each in speech.timings.sentences
    )
    return [final_rise(part, rate) >= RISE for part in parts]


def pauses(speech: tenuto.Speech, script: Script) -> list[bool]:
    runs = true_runs(silent_hops(speech.samples, speech.sample_rate)) / 200
    long = runs[runs[:, 1] - runs[:, 0] >= PAUSE]
    return [
        bool(((long[:, 0] < after.start) & (long[:, 1] > word.end - 0.01)).any())
        for timed, sentence in zip(speech.timings.sentences, script.sentences(), strict=True)
        for (word, after), unit in zip(pairwise(timed.words), sentence.units, strict=False)
        if unit.delivery.stops
    ]


def judged(panel: Panel, text: str, speeches: list[tenuto.Speech], language: str, quick: bool) -> list[str]:
    samples = at_judges_rate(np.concatenate([each.samples for each in speeches]), speeches[0].sample_rate)
    error = "" if quick else f"{panel.error(text, panel.transcript(samples, language), language):.3f}"
    return [error, f"{np.mean(panel.mos(samples)):.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="leave out recognition, and so the whisper mark")
    quick, panel = parser.parse_args().quick, Panel()
    header(
        "Voice",
        "Reading",
        "Yes/no rise",
        "Other questions rise",
        "Statements rise",
        "Pauses",
        "Errors",
        "MOS",
    )
    for voice, language in VOICES.items():
        narrator, texts = tenuto.Narrator(voice), SENTENCES[language]
        scripts = {kind: narrator.read(text) for kind, text in texts.items()}
        for reading, change in (("plain", without_delivery), ("default", lambda script: script)):
            said = {kind: narrator.speak(change(script)) for kind, script in scripts.items()}
            found = [rises(said[kind]) for kind in ("yes/no", "other", "statement")]
            found.append(pauses(said["pauses"], scripts["pauses"]))
            # Only these sound different in the two readings.
            changed = [said["yes/no"], said["pauses"]]
            scores = judged(panel, f"{texts['yes/no']} {texts['pauses']}", changed, language, quick)
            row([voice, reading, *(f"{sum(x)} of {len(x)}" for x in found), *scores])
        if not quick:
            text = texts["statement"] + texts["pauses"] * (language == "zh")
            scores = judged(panel, text, [narrator.speak(f"[{text}]{{whisper}}")], language, quick)
            row([voice, "whispered", "", "", "", "", *scores])


if __name__ == "__main__":
    main()
