"""Tokens, normal forms, abbreviations and negation."""
