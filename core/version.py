"""The version of Lagwise."""

VERSION = "0.1.0"
