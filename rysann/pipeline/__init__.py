"""The four stages of RysannMD."""
