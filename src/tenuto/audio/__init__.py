"""Audio in and out: decoding, encoding, resampling, time stretching, levels, tags and subtitles."""
