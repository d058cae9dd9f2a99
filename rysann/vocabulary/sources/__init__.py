"""One reader for each published vocabulary format."""
