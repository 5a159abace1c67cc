"""People tracking for a 60 GHz FMCW radar."""
