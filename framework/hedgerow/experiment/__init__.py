"""From a checked config to results: plan, fit, tune, resume."""
