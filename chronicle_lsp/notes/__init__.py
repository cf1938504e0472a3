"""The stored formats: reading, appending, merging."""
