"""Data sets that ship with Lagwise."""
