"""The study of set fusion against learned fusion, and its report."""
