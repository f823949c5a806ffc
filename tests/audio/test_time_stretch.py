import numpy as np
import pytest

from tenuto.audio.time_stretch import time_stretch


@pytest.mark.parametrize("hz", [90, 230])
@pytest.mark.parametrize("factor", [2.1, 4])
def test_a_hastened_voice_keeps_its_pitch_its_level_and_its_place(hz, factor):
    voice = sum(np.sin(np.arange(24000) * 2 * np.pi * hz * n / 24000) / n for n in range(1, 6))
    fast = time_stretch(np.pad(voice, 12000).astype(np.float32), 24000, factor)
    assert len(fast) == round(48000 / factor)
    assert np.abs(np.fft.rfft(fast, 24000)).argmax() == pytest.approx(hz, abs=2)
    assert np.flatnonzero(np.abs(fast) > 0.3)[[0, -1]] == pytest.approx(
        np.array([12000, 36000]) / factor, abs=240
    )
    assert fast[len(fast) // 3 : -len(fast) // 3].std() == pytest.approx(voice.std(), rel=0.05)
