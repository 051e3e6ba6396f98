"""Building models from labelled images."""
