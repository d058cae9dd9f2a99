"""RysannMD: a fast annotator that links medical text to concepts."""
