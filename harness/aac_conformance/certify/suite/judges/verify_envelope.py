from aac_conformance.certify.suite.case import Case, Dialogue


def judge(case: Case) -> Dialogue[None]:
    reply = yield from case.open()
    if case.compare("ok", reply["ok"], case.vector["requirement"]) and "public_key" in case.vector["expect"]:
        key = reply.get("public_key")
        case.compare("public_key", key and key.lower(), "BASE-ENVELOPE-KEY")
