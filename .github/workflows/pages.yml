name: Pages

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - name: Cache the pinned data
        uses: actions/cache@v4
        with:
          path: |
            ~/.cache/huggingface
            ~/.cache/rna-bench/downloads
          key: data-${{ hashFiles('bench/data/sources.py', 'bench/data/upstream_sha256.json') }}
      - run: make .venv/installed
      - name: Put back the structures that git ignores
        run: |
          for suite in atlas bprna cross-family published; do
            .venv/bin/bench run-all --suite "$suite" --no-training --jobs 4
          done
          .venv/bin/bench verify
      - name: Run the starter suite and build the site
        run: make dashboard
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
