"""Finding faces, following them, learning them and measuring them."""
