name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Install LaTeX, without which the tests of printed output are skipped
        run: >
          sudo apt-get update -qq && sudo apt-get install -y -qq --no-install-recommends
          texlive-latex-recommended texlive-pictures texlive-fonts-recommended lmodern poppler-utils
      - run: .ci/run
