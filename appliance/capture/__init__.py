"""Sources of frames: capture cards, files, network streams and the demo programme."""
