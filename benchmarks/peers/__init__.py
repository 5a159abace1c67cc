"""The peers' side of each job. A function takes arrays and returns (seconds, answer)."""
