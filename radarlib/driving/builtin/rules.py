"""Rules of the built-in world that the CARLA client keeps to as well."""

TOP_SPEED_MPS = 8.0
ASKEW = 0.3  # a car starts up to this many radians off its lane, so that no route drives itself
CLEARANCE_M = 8.0  # traffic starts no nearer to the car
WALKING_SPEEDS_MPS = (0.8, 1.6)
CROSSING_SHARE = 0.3  # of pedestrians cross the road
