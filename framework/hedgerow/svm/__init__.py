"""The linear model of the two papers: from uncertainty sets to hyperplanes."""
