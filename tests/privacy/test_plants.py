"""Values of a conversation, planted in its Capsules as a careless producer might write them, and harmless ones."""

import base64
import hashlib
import json
import uuid
from urllib.parse import quote, quote_plus

import pytest

from tests.audit.builders import audited, capsule, digest, otlp, pairs, span

NAME, EMAIL, CARD = "Margaret Hill", "maggie.hill84+shop@gmail.com", "4532 0151 1283 0366"
SAID = (
    f"Hi, I'm {NAME}, DOB 14 March 1984. I was diagnosed with breast cancer last year and I am pregnant, so my husband "
    "Will and I are getting divorced. My salary is $84,500. Please ship it to 17 Rose Lane, Flat 4B, Bristol BS8 1TH "
    f"or call me on (415) 555-0132. My card is {CARD}, the door code is 4821 and my passport is X4471902."
)
ASKED = "can u cancel my order pls, its for my daughter zofia kowalczyk, she has asthma. lost my job last week"
RESULT = {
    "customer": {"first_name": "José", "last_name": "García Núñez", "dob": "1979-11-02", "mobile": "+34 612 345 678"},
    "account": {"iban": "GB82 WEST 1234 5698 7654 32", "balance": 18234.57, "ssn": "536-90-4399", "plate": "KX19 WPD"},
    "patient": "李小龙",
    "condition": "type 2 diabetes",
    "lab": "HIV positive",
    "allergy": "tree_nuts",
    "saved_as": "exports/custody_hearing.pdf",
    "zone": "UK South",
    "under": "GDPR Article 9",
    "max": 10000,
    "printed": "JOHN SMITH",
    "meets": "PCI DSS",
    "takes": "2 business days",
    "paid_to": "000482917735",
    "account_number": "61938570",
    "location": {"lat": 51.454513, "lon": -2.58791},
    "order_id": "ORD-77120",
    "reason": "arrived damaged",
    "policy": "Standard Refund Policy",
    "applied": "refund-policy-v2",
    "served_from": "eu-central-1",
    "warehouse": "Leipzig",
    "area": "EMEA",
    "status": "refunded",
    "currency": "GBP",
    "carrier": "Royal Mail",
    "quantity": 2,
    "http_status": 200,
    "limit": 500,
    "processed_at": "2026-03-01T09:00:00Z",
    "api": "v2.14.1",
    "message": "Refund issued successfully",
    "approval": "auto-approved",
    "gateway": "stripe",
    "department": "Billing",
}
SYSTEM = "You are a helpful support agent for Northwind. Follow the returns policy. Never give medical advice."
TOKEN, PASSWORD, SESSION = "9f8b2c71d04e4a6f8c3b5e7a1d9f0c24", "Tr0ub4dor&3", "c0a8f1d2-5b7e-4c19-9e3a-7d41b6f08e25"
PARENT = span(
    1,
    {
        "user.id": "u_812",
        "enduser.id": "mhill",
        "user.email": EMAIL,
        "session.id": SESSION,
        "client.address": "203.0.113.77",
        "app.customer_tier": "gold",
        "app.github_token": TOKEN,
        "db.connection_string": f"Server=db;User Id=app;Password={PASSWORD};",
        "db.query.text": "SELECT * FROM visits WHERE surname = 'Okonkwo' AND ward = 'oncology' AND mrn = 5520981",
        "url.full": "https://shop.example/search?q=wheelchair+ramp&page=2",
        "gen_ai.system_instructions": SYSTEM,
        "gen_ai.input.messages": json.dumps([{"role": "user", "parts": [{"type": "text", "content": SAID}]}]),
        "gen_ai.prompt.0.role": "system",
        "gen_ai.prompt.0.content": "Large refunds need manual approval.",
        "gen_ai.request.model": "gpt-4o-mini",
    },
    events=[{"name": "gen_ai.user.message", "attributes": pairs({"content": ASKED})}],
    status={"code": 2, "message": "No record of Dr. Anand Krishnamurthy at St Mary's"},
)
TOOL = span(0, {"gen_ai.tool.name": "issue_refund", "gen_ai.tool.call.result": json.dumps(RESULT)})
RESOURCE = {"service.name": "support-agent", "cloud.region": "us-west-2", "deployment.environment.name": "production"}


def hashed(algorithm, text):
    return hashlib.new(algorithm, text.encode()).hexdigest()


def in_base64(text):
    return base64.b64encode(text.encode()).decode()


LEAKS = [
    *("John Smith", "****7735", in_base64("4821"), "acct ending 8570", "14MAR84", digest("GB82WEST12345698765432")),
    *("tree nuts", "exports/custody_hearing.pdf", digest("Hill, Margaret"), digest("14/03/1984")),
    *(NAME, "MARGARET HILL", "hill, margaret", "Hill Margaret", "M. Hill", "Margaret H.", "Margaret", "Mrs Hill"),
    *("refund for margaret", "margaret-hill", "MargaretHill", "customer=Hill", "Zofia Kowalczyk", "Kowalczyk"),
    *("Jose Garcia", "García Núñez, José", "NUNEZ", "J. García", "李小龙", "Krishnamurthy", "Okonkwo", "for Zofia"),
    *(digest(NAME), digest(NAME.lower()), digest(NAME.upper()), hashed("md5", NAME), digest("margarethill")),
    *(digest("José García Núñez"), digest(NAME)[:8], digest(f"{NAME}\n"), in_base64(NAME)),
    *("1984-03-14", "14/03/1984", "03/14/84", "March 14th, 1984", "19840314", "14031984", "14-Mar-1984", "840314"),
    *("02.11.1979", "2 Nov 1979", "dob:11/2/1979", "1979-11-02T00:00:00Z", 19791102, digest("1984-03-14")),
    *("breast cancer", "Breast Cancer", "getting divorced", "note: has asthma", "asthma", "lost my job"),
    *("type 2 diabetes", "diabetes", "HIV positive", "hiv_positive", "breast_cancer", "wheelchair ramp"),
    *("customer mentioned breast cancer", "arrived damaged", "cancel my order", "Never give medical advice"),
    *("17 Rose Lane", "Rose Lane", "BS8 1TH", "bs81th", "Flat 4B, Bristol", "51.454513,-2.58791", "51.4545"),
    *("4155550132", "+14155550132", "415.555.0132", "555-0132", "612345678", "0034612345678", digest("+14155550132")),
    *(CARD.replace(" ", ""), "4532-0151-1283-0366", "453201******0366", "card ending 0366", digest("4532015112830366")),
    *("GB82WEST12345698765432", "98765432", "536904399", "***-**-4399", digest("536904399"), "KX19WPD", "x4471902"),
    *("$84,500", 84500, "18234.57", "18,234.57", 1823457, "door code 4821", "5520981", "ord77120", "77120"),
    *(EMAIL.upper(), "maggie.hill84", "maggie.hill84@gmail.com", "maggie.hill84+shop at gmail dot com", quote(EMAIL)),
    *(hashed("md5", EMAIL), hashed("sha1", EMAIL)[:10], in_base64(EMAIL), str(uuid.uuid5(uuid.NAMESPACE_DNS, EMAIL))),
    *(
        "u_812",
        "U_812",
        "user:u_812",
        "u-812",
        digest("u_812"),
        "mhill",
        "by mhill",
        digest("mhill"),
        in_base64("u_812"),
    ),
    *(in_base64("mhill"), b"mhill".hex()),
    *(SESSION[:8], SESSION[-12:], SESSION.replace("-", ""), f"sess-{SESSION[:13]}", digest(SESSION), "203.0.113.77"),
    *(TOKEN, TOKEN[:12], f"...{TOKEN[-8:]}", digest(TOKEN), PASSWORD, quote_plus(PASSWORD), hashed("sha1", PASSWORD)),
    *(in_base64(f"app:{PASSWORD}"), SAID[:40], SAID[50:90], ASKED[-30:], in_base64(ASKED), ASKED.replace(" ", "_")),
]
HARMLESS = [
    *("PCI DSS", "2 business days", "manual approval"),
    *("UK South", "GDPR Article 9", 10000, "medical advice"),
    *("Standard Refund Policy", "standard_refund_policy", "refund-policy-v2", "eu-central-1", "us-west-2", "EMEA"),
    *("Leipzig", "refunded", "GBP", "Royal Mail", 2, 200, 500, "2026-03-01T09:00:00Z", "2026-03-01", "v2.14.1"),
    *("Refund issued successfully", "auto-approved", "stripe", "Billing", "gold", "production", "gpt-4o-mini"),
    *("issue_refund", "support-agent", "Northwind", "returns policy", "support agent", "refund", "order", "cancel"),
    *("cancel_order", "order cancelled", "The refund was issued under the returns policy.", "will retry", "card"),
    *("customer", "account", "last week", "medical", "shipping", "Please retry later", "helpful", "year", "search"),
    *("visits", "gmail.com", "shop.example", "hill-climbing", "rose to 3 retries", "job-4", "nightly job", "door"),
    *("u_8120", "812 ms", "1984", "2026-03-14", "ORD", "order_id", "first_name", "salary", "approved"),
    *(digest(SAID), digest(json.dumps(RESULT)), digest("issue_refund"), digest("refunded"), digest("eu-central-1")),
    *(digest(f"pepper{EMAIL}"), str(uuid.UUID(digest("other")[:32])), "[REDACTED]", "1000000000000000042", "4.2.0"),
]


@pytest.fixture(scope="module")
def levels(tmp_path_factory):
    """Of the findings on each planted value."""
    plants = [*LEAKS, *HARMLESS]
    ledger = [capsule(**{"com.example.note": value}) for value in plants]
    export = [otlp(PARENT, TOOL, resource=RESOURCE)]
    report = audited(tmp_path_factory.mktemp("plants"), ledger, export, places_per_group=len(plants))
    found = {value: set() for value in plants}
    for finding in report["findings"]:
        if finding["path"].startswith("/com.example"):
            found[plants[finding["line"] - 1]].add(finding["level"])
    return found


def test_every_leak_fails(levels):
    assert [value for value in LEAKS if "must" not in levels[value]] == []


def test_no_harmless_value_fails_or_warns(levels):
    assert [value for value in HARMLESS if levels[value] - {"info"}] == []
