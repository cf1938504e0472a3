"""The language server: converts, calls an action in a worker process, renders."""
