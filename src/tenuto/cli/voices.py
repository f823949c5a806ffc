"""`tenuto voices`."""

from argparse import Namespace

from tenuto.engines.kokoro.voices import STOCK, built_in, default_voice, describe


def run(options: Namespace) -> None:
    rows = [
        (name, voice.kind, "built in" + ", default" * (voice is default_voice(voice.language)))
        for name, voice in built_in().items()
    ]
    for name, kind, source in rows + [(name, name[:2], "from the hub") for name in STOCK]:
        accent, speaker = describe(kind)
        print(f"{name:<14}{accent:<17}{speaker:<7}{source}")
