"""The review page and the HTTP service."""
