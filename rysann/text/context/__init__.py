"""The context of a mention, after ConText (Harkema, Dowling, Thornblade and Chapman 2009)."""
