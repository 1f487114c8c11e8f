name: test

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
      matrix:
        python: ["3.11", "3.14"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - if: matrix.python == '3.11'
        run: make install-train TORCH="--extra-index-url https://download.pytorch.org/whl/cpu"
      - run: make test
      - if: matrix.python == '3.11'
        run: make mutation-test browser-test
