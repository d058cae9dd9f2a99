"""The review file, which keeps what people decided about a form."""
