"""Instructions that a language model reads, where the rules cannot."""
