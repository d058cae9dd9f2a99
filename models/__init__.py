"""What ships trained. Each file has a model card beside it."""
