"""From a file's bytes to a table of texts, and back. Nothing here knows what the texts mean."""
