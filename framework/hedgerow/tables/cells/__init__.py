"""Step 1, a file to cells: any format becomes a `RawTable`, whose batches are `Cells`."""
