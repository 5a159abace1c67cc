"""Rooms, people and echoes, turned into raw ADC frames and true positions."""
