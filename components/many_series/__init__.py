"""The parts of the Many series page."""
