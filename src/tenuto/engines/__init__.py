"""Speech models, each behind the `Engine` protocol."""
