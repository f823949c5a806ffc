"""What CosyVoice2 can do."""

from tenuto.engines.info import EngineInfo


class Info(EngineInfo):
    title = "CosyVoice2"
    take_version = 1
    accepts_phonemes = False
    no_voices = "give --voice a recording that has its words in a .txt beside it"
