"""One way to write a network for NumPy and TensorFlow, and the optimisers that train it."""
