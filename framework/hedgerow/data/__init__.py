"""What is known of each example: means, spreads, bounds and replicates."""
