"""Ontologies, as OBO, OWL or OBO Graphs JSON."""
