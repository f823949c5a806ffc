"""Kokoro: a planner sets durations, pitch and energy, and a renderer turns that plan into sound."""
