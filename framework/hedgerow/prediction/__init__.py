"""From hyperplanes to labels, with how far to trust each."""
