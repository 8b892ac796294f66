"""The parts of the Smooth page."""
