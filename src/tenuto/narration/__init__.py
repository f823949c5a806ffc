"""The long-form loop, which is the same for every engine."""
