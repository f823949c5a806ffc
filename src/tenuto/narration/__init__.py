"""The long-form loop, which is the same for every engine, with its store, dubbing and streaming input."""
