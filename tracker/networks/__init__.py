"""The trained networks that place and judge a face's points."""
