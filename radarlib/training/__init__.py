"""Fitting trackers: settings, agents, the neural detector and the reliability head."""
