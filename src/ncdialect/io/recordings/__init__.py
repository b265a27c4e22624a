"""Recordings of words: `audio` decodes them, `frames` encodes them and `units` clusters them."""
