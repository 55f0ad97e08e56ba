"""The library's producer: spans in, sealed Capsules out."""
