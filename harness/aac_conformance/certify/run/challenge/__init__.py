"""A challenge: every question is written ahead, and the answers are judged afterwards.

`planning` chooses the spans, and `files` stores them with the requests. `joining` divides the one ledger that comes
back among the questions, and `judging` turns the answers into results. `stored` gets the answers from files, and
`posted` by posting the spans to an endpoint. Both read the ledger through `ledger_source`.
"""
