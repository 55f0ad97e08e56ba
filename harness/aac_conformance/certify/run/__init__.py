"""A whole run: the loop, peers, known failures, and the in-process form that pytest uses."""
