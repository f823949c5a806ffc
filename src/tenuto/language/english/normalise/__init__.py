"""Text normalisation: numbers, dates, abbreviations and signs, put into words. `scanner` applies the rules."""
