"""Learning the dense 3D head, and fitting it to labelled photographs."""
