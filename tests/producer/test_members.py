from hashlib import sha256

import pytest

from aac_conformance import api


def produce(user, members):
    span = {
        "name": "execute_tool issue_refund",
        "trace_id": "4bf92f3577b34da6a3ce929d0e0e4736",
        "span_id": "00f067aa0ba902b7",
        "end_time": "2026-11-05T09:30:00Z",
        "attributes": {"gen_ai.tool.name": "issue_refund", "user.id": user},
    }
    return api.produce(span, operator="example-org", developer="refund-agent", members=members)


@pytest.mark.parametrize("user", ["42", 1042, "bob", "admin"])
@pytest.mark.parametrize("form", [str, lambda user: sha256(str(user).encode()).hexdigest()])
def test_the_spans_own_user_is_refused_however_short(user, form):
    with pytest.raises(api.Refused) as refusal:
        produce(user, {"com.example.who": form(user)})
    assert [finding.requirement for finding in refusal.value.findings] == ["OTEL-NO-IDENTITY"]


@pytest.mark.parametrize("members", [{"action_id": "refund/1042"}, {"com.example.who": {"user.id": "someone-else"}}])
def test_so_is_a_part_of_an_id_and_a_never_enters_name(members):
    with pytest.raises(api.Refused):
        produce("1042", members)


def test_a_longer_number_that_merely_holds_it_is_not():
    assert "refund/710425" in produce("1042", {"action_id": "refund/710425"})


def test_a_count_that_equals_a_short_id_by_chance_is_not():
    assert '"com.example.attempt":1' in produce("1", {"com.example.attempt": 1})
