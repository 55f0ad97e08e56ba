# A matrix of implementations, and one site built from their reports. It runs in a checkout of this repository.
# In yours, check this repository out to a folder too, and name that folder where `./` and `.` stand.
name: conformance

on: [push, pull_request]

permissions:
  contents: read

jobs:
  suite:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: javascript
            cmd: node examples/javascript/adapter.mjs
          - name: agent-action-capsule
            adapter: agent-action-capsule
            install: agent-action-capsule[envelope]
          - name: capsule-emit
            adapter: capsule-emit
            install: capsule-emit[otel]
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - if: matrix.install
        env:
          PACKAGE: ${{ matrix.install }}
        run: pip install "$PACKAGE"
      - uses: ./
        with:
          cmd: ${{ matrix.cmd }}
          adapter: ${{ matrix.adapter }}
          artifact: report-${{ matrix.name }}

  site:
    needs: suite
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@v8
        with:
          pattern: report-*
          path: reports
      - run: pip install .
      # Exit code 1 means that a participant failed, which its own job has already said.
      - run: aac-conformance matrix reports --out site >/dev/null || [ $? = 1 ]
      - run: cat site/matrix.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        with:
          name: site
          path: site
