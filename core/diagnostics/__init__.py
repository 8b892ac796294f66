"""What is in a series, computed and put into words."""
