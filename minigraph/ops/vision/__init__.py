"""Resizing images, and the boxes of detectors."""
