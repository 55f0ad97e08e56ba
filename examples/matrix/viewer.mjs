// An adapter for the browser viewer that capsule-engine ships. Its argument is a Python that has that package.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { runInThisContext } from "node:vm";

const LOCATE = `
from importlib.metadata import distribution
package = distribution("capsule-engine")
print(package.version)
print(package.locate_file("capsule_engine/bundle_viewer/static/offline_shell.html"))`;

const [version, page] = execFileSync(process.argv[2], ["-c", LOCATE], { encoding: "utf8" }).trim().split(/\r?\n/);
const script = readFileSync(page, "utf8").split("<script>").at(-1);
// Its functions come first. The rest of the script draws the page, and needs a browser.
runInThisContext(script.slice(0, script.lastIndexOf('(function(){"use strict"')));

// The steps that the page takes from its address to its verdict on a record. One that it cannot check is not ok.
async function verify(text) {
  try {
    const record = decodeFragment(Buffer.from(text).toString("base64url"));
    const integrity = await verifyCapsuleId(record);
    const [{ note }] = annotateRecords([record], [integrity]);
    return { ok: integrity.ok === true && note === "verifies", capsule_id: integrity.recomputed, detail: integrity.error };
  } catch (error) {
    return { ok: false, detail: error.message };
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, op, capsule } = JSON.parse(line);
  const hello = { protocol: 1, name: "capsule-engine viewer", version, ops: ["verify"] };
  console.log(JSON.stringify({ id, ...(op === "hello" ? hello : await verify(capsule)) }));
}
