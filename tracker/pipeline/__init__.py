"""Source, tracker and outputs joined: for one source, and for a batch."""
