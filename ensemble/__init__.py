"""The meta-annotator: members propose concepts, and a merge or a combiner decides."""
