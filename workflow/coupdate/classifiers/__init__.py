"""Classifier update: SVMs on one score, learning online and from each other."""
