"""Step 3, roles to data: the cells become examples, which are checked for likely misreadings."""
