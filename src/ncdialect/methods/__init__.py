"""The default methods. Each is a generator and a compressor that others know only by protocol."""
