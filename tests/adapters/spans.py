"""Spans and `export` requests for the tests of the drivers."""

import secrets

PARTIES = {"operator": "example-org", "developer": "refund-agent@1.4.2"}


def span(operation="execute_tool", **members):
    return {
        "name": f"{operation} issue_refund",
        "trace_id": secrets.token_hex(16),
        "span_id": secrets.token_hex(8),
        "trace_flags": "01",
        "start_time": "2026-11-05T09:29:58.250000000Z",
        "end_time": "2026-11-05T09:30:00.123456789Z",
        "attributes": {"gen_ai.operation.name": operation, "gen_ai.tool.name": "issue_refund"},
        "resource": {"service.name": "refund-agent"},
        **members,
    }


def export(*batches, **members):
    return {
        "op": "export",
        "batches": [{"spans": spans} for spans in batches],
        "policy": "cautious",
        **PARTIES,
        **members,
    }
