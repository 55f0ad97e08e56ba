"""Tests an implementation against the vectors. This is the main job."""
