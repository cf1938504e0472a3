"""Source files as lines, tokens and symbols. The only code that touches tree-sitter."""
