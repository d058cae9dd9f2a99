"""JSON and XML, parsed safely and edited in place."""
