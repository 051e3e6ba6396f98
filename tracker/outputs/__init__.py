"""Where results go: files and other programs, all behind one `Sink` protocol."""
