"""The recipe of models/default.model: `python -m training.combiner`. models/default.md says from what."""
