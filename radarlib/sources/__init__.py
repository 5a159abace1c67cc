"""Frames as they arrive: their clock, their health, and the loop that feeds a detector."""
