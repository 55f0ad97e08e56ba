"""One module an op, each with `judge(case)`."""
