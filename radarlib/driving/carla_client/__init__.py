"""A client for CARLA 0.9.16. It needs the `carla` extra and a running server."""
