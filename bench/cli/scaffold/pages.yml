# Builds the dashboard from results/ and deploys it. In the repository's settings, set Pages > Source to GitHub Actions.
name: Pages

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

env:
  # What bench is installed from, such as git+https://github.com/OWNER/bench@COMMIT
  BENCH_SOURCE: "@SOURCE@"

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/cache@v5
        with:
          path: |
            ~/.cache/huggingface
            ~/.cache/rna-bench
          key: data-${{ hashFiles('bench.toml') }}
      - name: Install bench, with the CPU build of PyTorch
        run: |
          pip install uv
          uv pip install --system --torch-backend cpu "${BENCH_SOURCE:?set BENCH_SOURCE in this workflow}"
      - name: Put back the structures that git ignores
        # A result whose data or predictions are not here keeps its committed scores, and loses only its diagrams.
        run: bench restore || test $? -eq 1
      - run: bench verify
      - name: Stop unless bench.toml says whether your own data may be shown
        run: bench publish --dry-run
      - run: bench build-site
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
