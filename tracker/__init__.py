"""raftrack: a real-time face tracker. The Python interface is `tracker.api`."""
