"""What every other package shares: settings, results, the point scheme, errors, limits and kernel tools."""
