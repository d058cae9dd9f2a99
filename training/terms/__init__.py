"""The recipe for models/terms.model."""
