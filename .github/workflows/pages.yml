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
      - uses: actions/checkout@v6
      - uses: ./.github/actions/install
      - name: Cache the pinned data
        uses: actions/cache@v5
        with:
          path: |
            ~/.cache/huggingface
            ~/.cache/rna-bench/downloads
          key: data-${{ hashFiles('bench/data/sources.toml', 'bench/data/upstream_sha256.json') }}
      - run: make .venv/installed
      - name: Put back the structures that git ignores
        run: .venv/bin/bench restore
      - run: .venv/bin/bench run-all --suite starter
      - run: .venv/bin/bench verify
      - run: .venv/bin/bench build-site
      - uses: actions/upload-pages-artifact@v5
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
        uses: actions/deploy-pages@v5
