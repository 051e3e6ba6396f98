"""Finding faces: the detector, which tiles it scans, and confirming what it proposes."""
