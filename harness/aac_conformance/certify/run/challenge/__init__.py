"""A challenge: every question is written ahead, and the answers are judged afterwards.

`planning` chooses the spans, and `files` stores them with the requests. `joining` divides the one ledger that comes
back among the questions, and `judging` turns the answers into results. `sessions` gets the answers, from files or by
posting the spans to an endpoint.
"""
