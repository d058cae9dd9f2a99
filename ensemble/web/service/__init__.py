"""The HTTP API and its playground."""
