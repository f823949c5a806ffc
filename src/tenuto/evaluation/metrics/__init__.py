"""The metrics: word error rate, predicted quality (MOS), speaker similarity, and jumps at sentence boundaries."""
