"""Speed measurements, run by `make bench`. They are described in docs/speed.md."""
