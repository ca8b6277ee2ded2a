# A GitHub Actions workflow: copy it to .github/workflows/ in the repository that holds the models.
# Each night's report is the next night's baseline, so the job fails only on what is new.
name: model compatibility
on:
  schedule: [{cron: "17 3 * * *"}]
  workflow_dispatch:
jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: {lfs: true}
      - uses: actions/setup-python@v5
        with: {python-version: "3.11"}
      # Set this repository variable to the git URL of your copy of pirfleet.
      - run: pip install "git+${{ vars.PIRFLEET_URL }}"
      - uses: actions/cache/restore@v4
        with: {path: report, key: "pirfleet-${{ github.run_id }}", restore-keys: pirfleet-}
      - name: Audit
        run: |
          if [ -f report/summary.json ]; then baseline="--baseline report"; fi
          pirfleet audit models --report report $baseline
      - if: always() && hashFiles('report/summary.json') != ''
        uses: actions/cache/save@v4
        with: {path: report, key: "pirfleet-${{ github.run_id }}"}
      - if: always()
        run: cat report/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with: {name: report, path: report}
