"""What is measured from a face's points: the 3D head, its pose, and how open the eyes and mouth are."""
