"""The review page, on which a person judges candidates."""
