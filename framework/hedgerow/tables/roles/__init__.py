"""Step 2, cells to roles: the options and the header say what each column is for."""
