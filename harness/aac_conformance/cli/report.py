import argparse
from pathlib import Path

from aac_conformance.certify.report import terminal
from aac_conformance.certify.report.certificates import sign_report, verify_report
from aac_conformance.certify.report.diff import compare
from aac_conformance.certify.report.formats import write_report
from aac_conformance.certify.report.reading import read_report
from aac_conformance.certify.report.verdict import CLAIMS
from aac_conformance.cli import CANNOT_RUN, FAILED, PASSED, options
from aac_conformance.support.files import check_outputs


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, dest="action")
    render = actions.add_parser("render", help="write other formats of a JSON or signed report, or print its summary")
    render.add_argument("report", type=Path)
    options.add_report_options(render)
    diff = actions.add_parser("diff", help="what broke, was mended or is new; exits 1 on a regression")
    diff.add_argument("old", type=Path)
    diff.add_argument("new", type=Path)
    sign = actions.add_parser("sign", help="sign a report as a COSE_Sign1")
    sign.add_argument("report", type=Path)
    sign.add_argument("--key", type=Path, required=True, metavar="PEM", help="an Ed25519 private key")
    sign.add_argument("--out", type=Path, required=True, metavar="FILE")
    verify = actions.add_parser("verify", help="check a signed report and derive its verdict again")
    verify.add_argument("file", type=Path)
    verify.add_argument("--key", type=Path, required=True, metavar="PUBLIC_PEM")
    help = "also refuse the report unless it earns this claim; may be repeated"
    verify.add_argument("--require", action="append", default=[], choices=CLAIMS, metavar="CLAIM", help=help)


def execute(args: argparse.Namespace) -> int:
    passed = True
    if args.action == "render":
        outputs = options.report_paths(args)
        check_outputs(outputs.values(), [args.report])
        report = read_report(args.report)
        write_report(report, outputs)
        text = "" if outputs else terminal.render(report, verbose=args.verbose)
    elif args.action == "diff":
        text, conclusion = compare(read_report(args.old), read_report(args.new))
        print(text, end="")
        return {"no regression": PASSED, "regression": FAILED, "unknown": CANNOT_RUN}[conclusion]
    elif args.action == "sign":
        text = sign_report(args.report, args.key, args.out)
    else:
        text, passed = verify_report(args.file, args.key, args.require)
    print(text, end="")
    return PASSED if passed else FAILED
