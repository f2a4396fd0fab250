"""Results for a reader: `Results` -> `Comparison` -> verdict, tables, figures -> terminal, page."""
