"""The `check` action: for the repository, for a branch, and for one open document."""
