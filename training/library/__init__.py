"""The recipe of models/library.npz."""
