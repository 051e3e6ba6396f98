"""Reading labelled pictures."""
