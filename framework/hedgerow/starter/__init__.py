"""`hedgerow init`: a first config for a table, from its columns' names and its first rows."""
