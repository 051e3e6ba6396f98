"""`python main.py [SOURCE]` opens the window."""

from tracker.cli import main

if __name__ == "__main__":
    main()
