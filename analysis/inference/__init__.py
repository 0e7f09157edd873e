"""From stored sums to estimates with their uncertainty."""
