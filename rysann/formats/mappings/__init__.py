"""Results as a mapping set: SSSOM, a FHIR ConceptMap, or OMOP's source_to_concept_map."""
