"""Annotators in Python that rysann runs itself. An adapter imports its tool only when it starts."""
