"""The OpenAI-compatible speech API and the studio, with the guard and the queue that they share."""
