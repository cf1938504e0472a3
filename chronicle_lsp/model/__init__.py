"""Annotations, corrections and what follows from them: plain values, no I/O."""
