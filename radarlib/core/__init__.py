"""What every layer shares: the sensor, recordings, detections, the mounting and compilation."""
