"""The ways of writing a Mark: spans, the paper's markers, lexicons, and casting."""
