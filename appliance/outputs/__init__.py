"""What leaves the box: exports and camera data."""
