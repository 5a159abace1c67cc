"""Running the notebooks: parameters, profiles and finished runs."""
