"""From sets and labels to hyperplanes."""
