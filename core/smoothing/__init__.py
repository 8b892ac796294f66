"""Smoothers, and how much to smooth."""
