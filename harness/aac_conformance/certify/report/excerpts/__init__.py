"""Requests and replies laid out for reading, with the part at fault marked and the rest folded."""
