"""Results as files, video and UDP."""
