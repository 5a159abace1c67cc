"""Metrics, labelled sequences and bootstrap intervals."""
