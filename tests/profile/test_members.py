"""The block's members are stated once, in profile/tiers.py."""

import os
import shutil
import subprocess
import sys

from authoring.block_schema import block_schema_text
from tests.conftest import ROOT

RENAME_AND_PRODUCE = """
import json, pathlib
from authoring.block_schema import block_schema_text
pathlib.Path("schemas/block.schema.json").write_text(block_schema_text())
from aac_conformance import api
span = {"name": "pay", "trace_id": "a" * 32, "span_id": "b" * 16, "end_time": "2026-11-05T09:30:00Z",
        "attributes": {"gen_ai.tool.name": "pay"}, "resource": {"service.name": "shop"}}
result = api.verify(api.produce(span, operator="example-org", developer="agent", policy="assessed"))
print(result.ok, result.otel, *result.capsule[api.BLOCK_NAME])
"""


def test_the_schema_is_the_one_that_the_table_gives():
    assert (ROOT / "schemas" / "block.schema.json").read_text() == block_schema_text()


def test_renaming_the_members_in_the_table_is_enough_for_the_producer_and_the_verifier(tmp_path):
    for folder in ("harness", "schemas"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    table = tmp_path / "harness" / "aac_conformance" / "profile" / "tiers.py"
    table.write_text(table.read_text().replace('= Member("', '= Member("new_'))
    environment = os.environ | {"PYTHONPATH": os.pathsep.join((str(tmp_path / "harness"), str(ROOT)))}
    printed = subprocess.check_output([sys.executable, "-c", RENAME_AND_PRODUCE], cwd=tmp_path, env=environment)
    assert printed.decode() == "True accepted new_trace_id new_span_id new_span_name new_resource new_semconv\n"
