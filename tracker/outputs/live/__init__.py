"""Results sent to other programs as they come."""
