"""Guessing the options of step 2 from a file's first rows, for `hedgerow init`."""
