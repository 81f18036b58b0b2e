# Scores the built-in language models and their untrained twins, by the probe and by their dependency maps, one
# to a job. docs/models/huggingface.md explains it.
name: Language models

on:
  workflow_dispatch:
    inputs:
      models:
        description: Built-in encoders, separated by spaces. Leave it empty for all of them, their twins and their maps.
        default: ""
      layers:
        description: The model's own setting (the last layer, for most), or every layer
        type: choice
        options: [default, all]
      task:
        description: A built-in task
        default: atlas

permissions:
  contents: read

concurrency: language-models

env:
  TASK: ${{ inputs.task }}
  LAYERS: ${{ inputs.layers }}

jobs:
  list:
    runs-on: ubuntu-latest
    outputs:
      models: ${{ steps.list.outputs.models }}
    steps:
      - uses: actions/checkout@v6
      - name: List the models
        id: list
        env:
          MODELS: ${{ inputs.models }}
        run: |
          python3 - >> "$GITHUB_OUTPUT" <<'END'
          import json, os, pathlib, sys, tomllib

          known = list(tomllib.loads(pathlib.Path("bench/models/built_in/encoders.toml").read_text()))
          wanted = os.environ["MODELS"].replace(",", " ").split() or known
          if strangers := [name for name in wanted if name not in known]:
              sys.exit(f"not a built-in encoder: {', '.join(strangers)}; choose from {', '.join(known)}")
          print(f"models={json.dumps(sorted(set(wanted)))}")
          END

  score:
    needs: list
    runs-on: ubuntu-latest
    timeout-minutes: 360
    strategy:
      fail-fast: false
      matrix:
        model: ${{ fromJSON(needs.list.outputs.models) }}
    env:
      MODEL: ${{ matrix.model }}
      BENCH_CACHE_DIR: ${{ github.workspace }}/progress/cache
    steps:
      - uses: actions/checkout@v6
      - uses: ./.github/actions/install
      - name: Install bench
        run: |
          .venv/bin/python -m pip install --quiet --constraint constraints.txt --editable ".[multimolecule]"
          echo "$PWD/.venv/bin" >> "$GITHUB_PATH"

      - uses: actions/cache/restore@v5
        with:
          path: progress
          key: language-models/${{ inputs.task }}/${{ matrix.model }}/${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: language-models/${{ inputs.task }}/${{ matrix.model }}/
      - name: Put back the jobs that earlier runs finished
        run: |
          mkdir -p progress/results
          cp -R progress/results/. results

      # It stops itself before the runner's six hours are up, so that its progress is saved. Start it again to go on.
      - name: Score the model
        run: |
          choice=(--suite language-models)
          if [[ "$LAYERS" = all && "$MODEL" != *-dependency ]]; then  # a map has no layers
            printf '[models.%s]\nlayer = "all"\n' "$MODEL" > layers.toml
            choice=(--config layers.toml)
          fi
          timeout --signal INT --kill-after 2m 320m bench run-all "${choice[@]}" --task "$TASK" --model "$MODEL"
          rm -rf "$BENCH_CACHE_DIR"  # finished jobs need no embeddings, and all models share 10 GB of cache
      - name: Gather the new files
        if: always()
        run: |
          git ls-files -z --others --modified --exclude-standard results | xargs -0 -r cp --parents -t progress
      - uses: actions/cache/save@v5
        if: always()
        with:
          path: progress
          key: language-models/${{ inputs.task }}/${{ matrix.model }}/${{ github.run_id }}-${{ github.run_attempt }}

      - name: Verify the results
        run: bench verify
      - uses: actions/upload-artifact@v7
        with:
          name: results-${{ matrix.model }}
          path: progress/results
          if-no-files-found: ignore  # all its jobs are committed already
          overwrite: true

  hand-back:
    needs: score
    if: ${{ !cancelled() && needs.score.result != 'skipped' }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: results-*
          merge-multiple: true
          path: results
      - uses: actions/upload-artifact@v7
        with:
          name: results
          path: results
          if-no-files-found: warn
          overwrite: true
      - name: Say how to commit them
        run: |
          echo "In a clone: \`gh run download $GITHUB_RUN_ID -n results -D new && cp -R new/. results\`," \
            "then \`bench verify\` and commit results/." >> "$GITHUB_STEP_SUMMARY"
