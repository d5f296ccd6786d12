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
  # A sweep is stopped after this long, which leaves its job the time to upload what it has.
  SWEEP_LIMIT: 5h
  LIBRARIES: libglib2.0-dev libsqlite3-dev libcsv-dev libjansson-dev
  PIP_EXTRA_INDEX_URL: ${{ vars.TORCH_INDEX }}
  OPCONFORM_PYTHON: python

jobs:
  # Builds the program and picks tonight's PyTorch once, so that all shards test the same one.
  prepare:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    # A re-run sees the artifacts of earlier attempts, so their names say which attempt made them.
    outputs:
      build: build-${{ github.run_attempt }}
    steps:
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.OPCONFORM_REPOSITORY || github.repository }}
          # The job's own token cannot read another private repository.
          token: ${{ secrets.OPCONFORM_TOKEN || github.token }}
          persist-credentials: false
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
          name: build-${{ github.run_attempt }}-tools
          path: |
            dist/*.deb
            dist/requirements.txt

  shard:
    needs: prepare
    runs-on: ubuntu-24.04
    timeout-minutes: 355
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
          name: ${{ needs.prepare.outputs.build }}-tools
          path: dist
      - name: Install
        timeout-minutes: 25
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
            echo "::warning::There is no $BASELINE, so every finding fails the gate"
          fi
          status=0
          timeout --foreground --kill-after=5m "$SWEEP_LIMIT" \
            opconform run "${options[@]}" --db "shard-$SHARD-$GITHUB_RUN_ATTEMPT.db" || status=$?
          ((status <= 1)) || exit "$status"
      - uses: actions/upload-artifact@v4
        if: ${{ always() }}
        with:
          name: ${{ needs.prepare.outputs.build }}-shard-${{ matrix.shard }}-${{ github.run_attempt }}
          path: shard-*.db*

  # Reports whatever the shards have left. A night that lacks one cannot pass.
  gate:
    needs: [prepare, shard]
    if: ${{ !cancelled() && needs.prepare.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: ${{ needs.prepare.outputs.build }}-*
          merge-multiple: true
      - name: Install
        timeout-minutes: 25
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
        env:
          SHARD_JOBS: ${{ needs.shard.result }}
        run: |
          has_run() { [[ -f $1 ]] && opconform report --db "$1" --format markdown >/dev/null; }
          has_run opconform.db || rm -f opconform.db
          # The latest attempt of each shard.
          databases=()
          while read -r database; do
            if has_run "$database"; then databases[$(cut -d- -f2 <<<"$database")]=$database; fi
          done < <(printf '%s\n' shard-*.db | sort --version-sort)
          status=0
          if ((${#databases[@]})); then
            opconform merge --partial "${databases[@]}" 2>problems | tee merged || status=$?
          else
            echo "No shard left a result." >problems
          fi
          # Unless the merge printed a result, the latest run in the database is another night's.
          if [[ -s merged ]]; then
            mkdir reports
            opconform report --format markdown >>"$GITHUB_STEP_SUMMARY"
            opconform report --format html -o reports/report.html
            opconform report --format junit -o reports/junit.xml
            opconform report --format csv -o "reports/${BASELINE##*/}"
          else
            echo "## opconform: no result" >>"$GITHUB_STEP_SUMMARY"
            status=3
          fi
          if [[ $SHARD_JOBS != success ]]; then
            echo "Not every shard's job succeeded." >>problems
            ((status)) || status=3
          fi
          cat problems
          { printf '\n'; sed 's/^/    /' problems; } >>"$GITHUB_STEP_SUMMARY"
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
          overwrite: true
          path: reports

  # New cases every night. They keep reaching old defects, so only a regression fails this job.
  explore:
    needs: prepare
    runs-on: ubuntu-24.04
    timeout-minutes: 355
    env:
      OLD_TORCH: ${{ vars.OLD_TORCH }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@v4
        with:
          name: ${{ needs.prepare.outputs.build }}-tools
          path: dist
      - name: Install
        timeout-minutes: 25
        run: |
          sudo apt-get update
          sudo apt-get install -y ./dist/*.deb
          pip install -r dist/requirements.txt
          if [[ -n $OLD_TORCH ]]; then
            python -m venv old
            old/bin/pip install "$OLD_TORCH" numpy
          fi
      - uses: actions/cache/restore@v4
        with:
          path: corpus
          key: corpus-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: corpus-
      - name: Sweep
        run: |
          options=(--seed "$GITHUB_RUN_ID" --time "$EXPLORE_TIME" --corpus corpus)
          [[ ! -f $BASELINE ]] || options+=(--baseline "$BASELINE")
          [[ -z $OLD_TORCH ]] || options+=(--baseline-python old/bin/python)
          status=0
          timeout --foreground --kill-after=5m "$SWEEP_LIMIT" \
            opconform run "${options[@]}" || status=$?
          if opconform report --format markdown >>"$GITHUB_STEP_SUMMARY"; then
            opconform report --format html -o report.html
          else
            echo "## opconform: no result" >>"$GITHUB_STEP_SUMMARY"
          fi
          [[ $status == 1 && -z $OLD_TORCH ]] || exit "$status"
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() && hashFiles('corpus/*') != '' }}
        with:
          path: corpus
          key: corpus-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: ${{ always() }}
        with:
          name: explore-reports
          overwrite: true
          path: |
            report.html
            opconform.db
