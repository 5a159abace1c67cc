"""The `learned` tracker: a detector on Doppler-resolved maps, and an estimate of its own error."""
