"""What a user can do. Each action takes a `Project` and one request."""
