"""A blind listening test: `stimuli` prepares the audio, `page` goes to listeners, and `scores` counts answers."""
