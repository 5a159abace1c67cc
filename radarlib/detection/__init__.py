"""Detectors. Each turns raw frames into `core.detections.Detections`."""
