"""The command line: converts, calls an action, renders."""
