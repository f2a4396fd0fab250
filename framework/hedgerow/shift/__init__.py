"""A new table: how it differs from the training table, what that costs, and what is in it."""
