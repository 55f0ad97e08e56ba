"""A whole run through each driver, beside a plain one."""

import shlex
import subprocess
import sys
from pathlib import Path

from benchmarks.measure import COMMAND, show, timed
from examples.otlp_receiver.receiver import DEVELOPER, OPERATOR

EXAMPLES = Path(__file__).parent.parent / "examples"
FLUSH_SECONDS = 5
BATCHER = f"""
import pathlib, queue, sys, threading, time
from examples.otlp_receiver.receiver import Receiver

receiver, waiting = Receiver(pathlib.Path(sys.argv[1]), 0), queue.SimpleQueue()
write, receiver.append = receiver.append, waiting.put
threading.Thread(target=receiver.serve_forever, daemon=True).start()
print(receiver.url, flush=True)
while True:
    time.sleep({FLUSH_SECONDS})
    write([capsule for _ in range(waiting.qsize()) for capsule in waiting.get()])
"""


def main(scratch: Path) -> bool:
    plain = timed([COMMAND, "run"]).seconds
    show("run, the built-in reference", f"{plain:.2f} s")
    exporter = timed([COMMAND, "run", "--exporter", f"{EXAMPLES / 'exporter' / 'factory.py'}:make"]).seconds
    figure = f"{exporter:.2f} s, {exporter / plain:.1f}x"
    met = show("run --exporter, the library's processor", figure, target="5x", met=exporter <= 5 * plain)
    otlp = _through_otlp(scratch / "received.jsonl", [str(EXAMPLES / "otlp_receiver" / "receiver.py")])
    show("run --otlp, the example receiver", f"{otlp:.2f} s, {otlp / plain:.1f}x")
    batched = _through_otlp(scratch / "batched.jsonl", ["-c", BATCHER])
    figure = f"{batched:.0f} s, or {batched / FLUSH_SECONDS:.1f} flushes"
    met &= show("run --otlp, a ledger written every 5 s", figure, target="12", met=batched <= 12 * FLUSH_SECONDS)
    # A command that does nothing leaves the driver's own cost. It accepts everything, and so fails.
    check = timed([COMMAND, "run", "--check", shlex.join(["true", "{capsule}"])], expect=1, repeat=1).seconds
    show("run --check, a command that does nothing", f"{check:.2f} s, {check / plain:.1f}x")
    return met


def _through_otlp(ledger: Path, program: list[str]) -> float:
    ledger.unlink(missing_ok=True)
    argv = [sys.executable, *program, str(ledger), "0"]
    with subprocess.Popen(argv, cwd=EXAMPLES.parent, stdout=subprocess.PIPE, text=True) as receiver:
        try:
            assert receiver.stdout
            url = receiver.stdout.readline().strip()
            options = ["--otlp", url, "--ledger", ledger, "--operator", OPERATOR, "--developer", DEVELOPER]
            return timed([COMMAND, "run", *options], repeat=1).seconds
        finally:
            receiver.terminate()
