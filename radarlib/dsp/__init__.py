"""Signal processing: the range transform, noise estimates, Capon's beamformer and CFAR."""
