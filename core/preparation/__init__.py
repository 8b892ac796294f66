"""From the values as read to what a model is given, and back."""
