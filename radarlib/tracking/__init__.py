"""From detections to tracks: clustering, the UKF, association and track management."""
