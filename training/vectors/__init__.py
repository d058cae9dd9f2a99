"""The recipe of models/vectors.npz."""
