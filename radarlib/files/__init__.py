"""Infineon's recording folders and our label files, read and written."""
