"""The checks that judge whole tasks."""
