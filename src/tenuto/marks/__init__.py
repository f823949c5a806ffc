"""The ways of writing a Mark: spans, SSML, the paper's markers, lexicons and instructions."""
