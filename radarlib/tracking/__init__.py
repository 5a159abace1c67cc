"""From candidate points to tracks, and how good the tracks are."""
