"""What went wrong in a fit, or will, and the cure."""
