"""Shape, mesh and appearance models for any number of points, and their file."""
