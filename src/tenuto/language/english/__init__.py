"""English: written words to spoken words to phonemes."""

import re

from tenuto.language.reading import Reading


def read(text: str, *, british: bool = False) -> list[Reading]:
    """One Reading for each written word of a sentence."""
    from hibari.g2p.normalize import normalize

    from tenuto.language.english.lexicon import Usage, for_kokoro, lexicon_for

    lexicon = lexicon_for(british)
    readings = []
    for match in re.finditer(r"[A-Za-z0-9]+(?:['’-][A-Za-z0-9]+|[.,:][0-9]+)*", text):
        spoken = match[0].replace("’", "'")
        if re.search("[0-9]", spoken):
            spoken = normalize(spoken)
        words = re.findall(r"[A-Za-z]+(?:'[A-Za-z]+)*|[0-9]", spoken)
        usage = Usage("DT" if spoken == "a" else "NN")
        sounds = [
            lexicon._rules.get_number(w, None, True)[0]
            if w.isdigit()
            else lexicon.look_up(w, usage) or lexicon.guess(w)
            for w in words
        ]
        readings.append(Reading(match.start(), match.end(), spoken, for_kokoro(" ".join(sounds))))
    return readings
