"""The final forecast, and what can be done with it."""
