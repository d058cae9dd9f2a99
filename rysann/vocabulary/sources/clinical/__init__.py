"""The code systems of health care: SNOMED CT, OMOP, LOINC, ICD-10-CM and those written in FHIR."""
