# A nightly opconform job for GitHub Actions. Copy it to .github/workflows/; docs/schedulers.md
# explains the repository variables and the baseline.
name: opconform nightly

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  BASELINE: opconform-baseline.csv
  # The gate runs the same cases every night. Write a new baseline when you change these.
  SEED: 1
  COUNT: 50
  EXPLORE_TIME: 30m
  LIBRARIES: libglib2.0-dev libsqlite3-dev libcsv-dev libjansson-dev
  PIP_EXTRA_INDEX_URL: ${{ vars.TORCH_INDEX }}
  OPCONFORM_PYTHON: python

jobs:
  # Builds the program and picks tonight's PyTorch once, so that all shards test the same one.
  prepare:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.OPCONFORM_REPOSITORY || github.repository }}
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Build the package
        run: |
          sudo apt-get update
          xargs sudo apt-get install -y <<<"$LIBRARIES"
          cmake -S . -B build
          cmake --build build --parallel "$(nproc)"
          cpack --config build/CPackConfig.cmake -G DEB -B dist
      - name: Pick PyTorch
        env:
          TORCH: ${{ vars.TORCH || 'torch' }}
        run: |
          python -m venv picked
          picked/bin/pip install --pre "$TORCH" numpy
          picked/bin/pip freeze >dist/requirements.txt
      - uses: actions/upload-artifact@v4
        with:
          name: tools
          path: |
            dist/*.deb
            dist/requirements.txt

  shard:
    needs: prepare
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@v4
        with:
          name: tools
          path: dist
      - name: Install
        run: |
          sudo apt-get update
          sudo apt-get install -y ./dist/*.deb
          pip install -r dist/requirements.txt
      # Exit code 1 is left to the merge, which sees the whole run.
      - name: Sweep
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        run: |
          options=(--seed "$SEED" --count "$COUNT" --shard "$SHARD/$SHARDS")
          if [[ -f $BASELINE ]]; then
            options+=(--baseline "$BASELINE")
          else
            echo "::warning::There is no $BASELINE, so no finding fails the gate"
          fi
          opconform run "${options[@]}" --db "shard-$SHARD.db" || (($? == 1))
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: shard-*.db*

  # Also runs after a failed shard, to name it.
  gate:
    needs: shard
    if: ${{ !cancelled() && needs.shard.result != 'skipped' }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Install
        run: |
          sudo apt-get update
          sudo apt-get install -y ./*.deb
      # Earlier nights are only the trend in the report, so a lost cache loses nothing else.
      - uses: actions/cache/restore@v4
        with:
          path: opconform.db
          key: opconform-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: opconform-
      - name: Merge, and fail if something changed
        run: |
          status=0
          opconform merge shard-*.db || status=$?
          ((status <= 1)) || exit "$status"
          mkdir reports
          opconform report --format html -o reports/report.html
          opconform report --format junit -o reports/junit.xml
          opconform report --format csv -o "reports/${BASELINE##*/}"
          opconform report --format markdown >>"$GITHUB_STEP_SUMMARY"
          exit "$status"
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() && hashFiles('reports/*') != '' }}
        with:
          path: opconform.db
          key: opconform-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: gate-reports
          path: reports

  # New cases every night. They keep reaching old defects, so only a regression fails this job.
  explore:
    needs: prepare
    runs-on: ubuntu-24.04
    env:
      OLD_TORCH: ${{ vars.OLD_TORCH }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@v4
        with:
          name: tools
          path: dist
      - name: Install
        run: |
          sudo apt-get update
          sudo apt-get install -y ./dist/*.deb
          pip install -r dist/requirements.txt
          if [[ -n $OLD_TORCH ]]; then
            python -m venv old
            old/bin/pip install "$OLD_TORCH" numpy
          fi
      - name: Sweep
        run: |
          options=(--seed "$GITHUB_RUN_ID" --time "$EXPLORE_TIME")
          [[ ! -f $BASELINE ]] || options+=(--baseline "$BASELINE")
          [[ -z $OLD_TORCH ]] || options+=(--baseline-python old/bin/python)
          status=0
          opconform run "${options[@]}" || status=$?
          ((status <= 1)) || exit "$status"
          opconform report --format html -o report.html
          opconform report --format markdown >>"$GITHUB_STEP_SUMMARY"
          [[ -z $OLD_TORCH ]] || exit "$status"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: explore-reports
          path: |
            report.html
            opconform.db
