name: aac-conformance
description: Test an implementation of org.agentactioncapsule.otel, write the job summary, and keep the reports.

inputs:
  cmd:
    description: A program that speaks the adapter protocol. Give one of cmd, import, adapter, exporter, otlp, challenge and check.
  import:
    description: A Python adapter, as MODULE:OBJECT.
  adapter:
    description: A built-in adapter.
  exporter:
    description: A function that returns an OpenTelemetry SpanExporter or SpanProcessor, as MODULE:FACTORY or FILE.mjs:EXPORT.
  otlp:
    description: The URL of an OTLP/HTTP traces endpoint. The run writes test records to its ledger.
  challenge:
    description: A folder that the command challenge wrote. Its answers are ledger, ledger-cmd or replies.
  ledger:
    description: The file or folder with the pipeline's Capsules, for otlp or challenge.
  ledger-cmd:
    description: In place of ledger, a program that prints the whole ledger, in order.
  replies:
    description: An adapter's output for the requests of the challenge.
  header:
    description: "HTTP headers for the otlp endpoint, one NAME: VALUE a line. No report holds their values."
  stop-cmd:
    description: A program that stops an otlp pipeline which writes only at shutdown.
  feature:
    description: The features of a subject that cannot answer hello, one a line.
  operator:
    description: The operator that the otlp endpoint is set up to name.
  developer:
    description: The developer that the otlp endpoint is set up to name.
  policy:
    description: The otlp endpoint's policy, cautious (the default) or assessed.
  check:
    description: A verifier that reads the file at {capsule}, and exits 0 for ok and 1 for not ok.
  python:
    description: The interpreter that has your implementation installed, for import, adapter and exporter.
    default: python
  base:
    description: The revision of the base draft, 05 or 06. By default it is the one that the adapter declares, or 05.
  jobs:
    description: How many copies of the implementation to run at once.
  attest:
    description: A file of answers to the requirements that no program can test.
  known-failures:
    description: A known-failures file.
  only:
    description: Run only the vectors with these ids or requirements, one pattern a line. Such a run earns no claim.
  core:
    description: Set to true to run only the core vectors. Such a run earns no claim.
    default: "false"
  seed:
    description: The seed of the fresh values. By default it is random.
  timeout:
    description: Seconds to wait for each reply.
  strict:
    description: Set to true to let warnings fail the job.
    default: "false"
  reports:
    description: The folder for the reports.
    default: aac-conformance-reports
  artifact:
    description: The name of the artifact that keeps them, unique in the workflow run. Empty keeps none.
    default: aac-conformance-reports

outputs:
  verdict:
    description: conformant, non-conformant or incomplete.
    value: ${{ steps.suite.outputs.verdict }}

runs:
  using: composite
  steps:
    - id: suite
      shell: bash
      # Inputs reach the script only through the environment, so the shell never reads one as code.
      env:
        AAC_CMD: ${{ inputs.cmd }}
        AAC_IMPORT: ${{ inputs.import }}
        AAC_ADAPTER: ${{ inputs.adapter }}
        AAC_EXPORTER: ${{ inputs.exporter }}
        AAC_OTLP: ${{ inputs.otlp }}
        AAC_CHALLENGE: ${{ inputs.challenge }}
        AAC_LEDGER: ${{ inputs.ledger }}
        AAC_LEDGER_CMD: ${{ inputs.ledger-cmd }}
        AAC_REPLIES: ${{ inputs.replies }}
        AAC_HEADER: ${{ inputs.header }}
        AAC_STOP_CMD: ${{ inputs.stop-cmd }}
        AAC_FEATURE: ${{ inputs.feature }}
        AAC_OPERATOR: ${{ inputs.operator }}
        AAC_DEVELOPER: ${{ inputs.developer }}
        AAC_POLICY: ${{ inputs.policy }}
        AAC_CHECK: ${{ inputs.check }}
        AAC_BASE: ${{ inputs.base }}
        AAC_JOBS: ${{ inputs.jobs }}
        AAC_ATTEST: ${{ inputs.attest }}
        AAC_PYTHON: ${{ inputs.python }}
        AAC_KNOWN_FAILURES: ${{ inputs.known-failures }}
        AAC_ONLY: ${{ inputs.only }}
        AAC_CORE: ${{ inputs.core }}
        AAC_SEED: ${{ inputs.seed }}
        AAC_TIMEOUT: ${{ inputs.timeout }}
        AAC_STRICT: ${{ inputs.strict }}
        AAC_REPORTS: ${{ inputs.reports }}
      run: |
        # shellcheck disable=SC2153  # The variables come from env, above.
        if [ -z "$AAC_CMD$AAC_IMPORT$AAC_ADAPTER$AAC_EXPORTER$AAC_OTLP$AAC_CHALLENGE$AAC_CHECK" ]; then
          echo "::error::Give one of the inputs cmd, import, adapter, exporter, otlp, challenge and check."
          exit 2
        fi

        # The suite gets an environment of its own, so that it changes none of the implementation's dependencies.
        home="$RUNNER_TEMP/aac-conformance"
        suite="$home/bin/python"
        if [ "$RUNNER_OS" = Windows ]; then suite="$home/Scripts/python.exe"; fi
        if [ ! -e "$suite" ]; then
          python -m venv "$home"
          "$suite" -m pip install --quiet "$GITHUB_ACTION_PATH"
        fi

        options=()
        given() { if [ -n "$2" ]; then options+=("--$1=$2"); fi; }
        each() { while IFS= read -r line; do given "$1" "${line%$'\r'}"; done <<<"$2"; }
        given cmd "$AAC_CMD"
        given import "$AAC_IMPORT"
        given adapter "$AAC_ADAPTER"
        given exporter "$AAC_EXPORTER"
        given otlp "$AAC_OTLP"
        given challenge "$AAC_CHALLENGE"
        given ledger "$AAC_LEDGER"
        given ledger-cmd "$AAC_LEDGER_CMD"
        given replies "$AAC_REPLIES"
        each header "$AAC_HEADER"
        given stop-cmd "$AAC_STOP_CMD"
        each feature "$AAC_FEATURE"
        given operator "$AAC_OPERATOR"
        given developer "$AAC_DEVELOPER"
        given policy "$AAC_POLICY"
        given check "$AAC_CHECK"
        given jobs "$AAC_JOBS"
        given attest "$AAC_ATTEST"
        # YAML reads an unquoted 06 as the number 6.
        if [ "${#AAC_BASE}" = 1 ]; then AAC_BASE="0$AAC_BASE"; fi
        given base "$AAC_BASE"
        case "$AAC_IMPORT$AAC_ADAPTER$AAC_EXPORTER" in
          "" | reference | *.mjs:* | *.cjs:* | *.js:*) ;;
          *) given python "$AAC_PYTHON" ;;
        esac
        given known-failures "$AAC_KNOWN_FAILURES"
        each only "$AAC_ONLY"
        if [ "$AAC_CORE" = true ]; then options+=(--core); fi
        given seed "$AAC_SEED"
        given timeout "$AAC_TIMEOUT"
        if [ "$AAC_STRICT" = true ]; then options+=(--strict); fi
        for file in json:report.json html:report.html junit:junit.xml markdown:summary.md badge:badge.svg; do
          rm -f -- "$AAC_REPORTS/${file#*:}"
          given "${file%:*}" "$AAC_REPORTS/${file#*:}"
        done

        # What an adapter says is printed, and must not be taken for a workflow command.
        token=$("$suite" -I -c 'import secrets; print(secrets.token_hex(), end="")')
        echo "::stop-commands::$token"
        code=0
        "$suite" -I -m aac_conformance run "${options[@]}" 2>&1 || code=$?
        echo "::$token::"

        if [ -e "$AAC_REPORTS/summary.md" ]; then
          cat -- "$AAC_REPORTS/summary.md" >>"$GITHUB_STEP_SUMMARY"
          "$suite" -I -c 'import json, sys; print("verdict=" + json.load(sys.stdin)["verdict"])' \
            <"$AAC_REPORTS/report.json" >>"$GITHUB_OUTPUT"
        else
          echo "The conformance suite could not run; see the log." >>"$GITHUB_STEP_SUMMARY"
        fi
        exit "$code"

    - if: ${{ !cancelled() && inputs.artifact != '' }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact }}
        path: ${{ inputs.reports }}
        if-no-files-found: ignore
