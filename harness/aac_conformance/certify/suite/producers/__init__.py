"""Judging a producer: `scenario` is what is sent, `delivery` sends it, and `judging` checks what comes back."""
