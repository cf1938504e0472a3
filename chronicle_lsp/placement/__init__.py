"""From where an annotation was written to where its code is now, and in what state."""
