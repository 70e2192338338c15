"""The jobs of utils/bench, one module per family."""
