"""Asks a server for speech through Pipecat and LiveKit, and prints what came. It runs in .venv-clients."""

import asyncio
import json
import sys

import numpy as np
from livekit.agents import APIConnectOptions, APIError
from livekit.plugins import openai as livekit_openai
from pipecat.frames.frames import ErrorFrame, TTSAudioRawFrame, TTSSpeakFrame
from pipecat.services.openai.tts import OpenAITTSService
from pipecat.tests.utils import SleepFrame, run_test


async def by_pipecat(url, text):
    service = OpenAITTSService(base_url=url, api_key="none", sample_rate=24_000)
    down, up = await run_test(service, frames_to_send=[TTSSpeakFrame(text), SleepFrame(0.1)])
    if any(isinstance(frame, ErrorFrame) for frame in up):
        return None
    return b"".join(frame.audio for frame in down if isinstance(frame, TTSAudioRawFrame))


async def by_livekit(url, text):
    async with livekit_openai.TTS(base_url=url, api_key="none") as service:
        try:
            return bytes((await service.synthesize(text, conn_options=APIConnectOptions(0)).collect()).data)
        except APIError:
            return None


def measured(audio):
    if audio is None:
        return None
    samples = np.frombuffer(audio, "<i2") / 32768
    return {"seconds": len(samples) / 24_000, "peak": float(np.abs(samples).max())}


async def main(*asks):
    clients = {"pipecat": by_pipecat, "livekit": by_livekit}
    print(json.dumps([measured(await clients[name](url, text)) for name, url, text in asks]))


asyncio.run(main(*json.loads(sys.argv[1])))
