"""From raw frames to range-angle images and candidate points. No action changes any of it."""
