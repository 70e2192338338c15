"""Seeded generators of inputs, and comparisons of outputs, for the tests and the benchmark."""
