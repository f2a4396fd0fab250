"""Applying a model to a table of any size, block by block."""
