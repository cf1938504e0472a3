"""The SQLite cache. Deleting it loses nothing."""
