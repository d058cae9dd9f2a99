"""Tokens, normal forms, abbreviations, layout and context."""
