"""Infineon's recording folders and label files, read and written."""
