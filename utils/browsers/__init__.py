"""Headless browsers with real keys and clicks, for the tests and the benchmark of pages."""
