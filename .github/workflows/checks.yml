name: Checks

on:
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      BENCH_DATA_DIR: ${{ github.workspace }}/.venv/data  # with it set, a test that lacks the data fails
    steps:
      - uses: actions/checkout@v6
      - uses: ./.github/actions/install
      - run: make .venv/installed-dev
      - uses: actions/cache@v5
        with:
          path: ${{ env.BENCH_DATA_DIR }}
          key: test-data-${{ hashFiles('bench/data/sources.toml', 'bench/data/upstream_sha256.json') }}
      - name: Fetch the pinned data
        run: .venv/bin/python scripts/fetch_data.py "$BENCH_DATA_DIR"
      - name: Install actionlint
        run: |
          go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
          echo "$(go env GOPATH)/bin" >> "$GITHUB_PATH"
      - run: bash .ci/run
