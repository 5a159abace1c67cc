"""Detectors for point clouds."""
