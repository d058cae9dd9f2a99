"""The recipes that rebuild `models/`."""
