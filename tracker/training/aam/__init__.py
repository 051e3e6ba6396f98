"""Building Active Appearance Models."""
