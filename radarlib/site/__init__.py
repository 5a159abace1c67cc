"""A room as its users see it: where the radars hang, its walls, zones and doors."""
