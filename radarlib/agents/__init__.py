"""Learning agents. Only the modules that train import TensorFlow."""
