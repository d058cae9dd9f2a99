"""From the members' candidates to decisions."""
