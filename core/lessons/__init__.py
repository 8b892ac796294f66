"""Twelve lessons: each a simulation with a few settings, a chart and a question."""
