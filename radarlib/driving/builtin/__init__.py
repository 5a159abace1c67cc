"""The built-in world: generated towns, traffic and a camera, compiled with Numba."""
