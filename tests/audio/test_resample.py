import numpy as np
import pytest

from tenuto.audio.resample import resample, resample_for_judges


def joined(*arguments):
    return np.concatenate([*resample(*arguments)])


def tone(sample_rate):
    return np.sin(2 * np.pi * 440 * np.arange(sample_rate) / sample_rate).astype(np.float32)


@pytest.mark.parametrize("convert", [joined, resample_for_judges])
@pytest.mark.parametrize("target", [16_000, 24_000, 44_100])
def test_a_tone_keeps_its_length_and_phase_however_it_is_cut(convert, target):
    made = convert(np.split(tone(24_000), [0, 5, 9000]), 24_000, target)
    assert (len(made), made.dtype) == (target, np.float32)
    np.testing.assert_allclose(made[200:-200], tone(target)[200:-200], atol=2e-3)
