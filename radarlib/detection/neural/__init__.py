"""The detector of `learned`: range-angle maps, a recurrent network, and its peaks."""
