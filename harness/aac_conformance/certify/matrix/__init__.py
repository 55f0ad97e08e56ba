"""The interop matrix: many implementations side by side, as data and as a site."""
