"""Questions that people have coded, found again in the same words or in others."""
