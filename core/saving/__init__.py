"""Projects, and work that is saved as it changes."""
