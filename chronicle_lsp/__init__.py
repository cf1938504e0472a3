"""The reasons behind code, kept in git notes and shown on the lines they are about today."""

__version__ = "0.1.0"
