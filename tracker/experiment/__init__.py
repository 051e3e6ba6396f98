"""The experiment of Shin and Kim, and the studies that they left open."""
