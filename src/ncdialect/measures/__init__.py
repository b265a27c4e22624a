"""Ways to measure distances: by compression, by a baseline, or by a function of your own."""
