"""What clinicians write in short: measurements, shared parts of words, stages, ids and headings."""
