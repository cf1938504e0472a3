"""Citations in documents, the judges of what they and annotations claim, and repairs."""
