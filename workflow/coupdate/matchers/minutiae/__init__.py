"""Our own fingerprint extractor and matcher."""
