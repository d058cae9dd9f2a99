"""Forms and corpora, read and written."""
