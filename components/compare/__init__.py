"""The parts of the Compare page, and those that other pages borrow."""
