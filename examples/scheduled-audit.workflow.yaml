# A GitHub Actions workflow: copy it to .github/workflows/ in the repository that holds the models.
# The last green report is the baseline, so the job fails only on what is new, and stays red until that is mended.
# To accept the findings as they are, also on the first run, start it by hand with `accept`.
name: model compatibility
on:
  schedule: [{cron: "17 3 * * *"}]
  workflow_dispatch:
    inputs:
      accept: {type: boolean, description: Make this run the baseline whatever it finds}
jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with: {lfs: true}
      - uses: actions/setup-python@v6
        with: {python-version: "3.11"}
      # Set this repository variable to the git URL of your copy of pirfleet.
      - run: pip install "git+${{ vars.PIRFLEET_URL }}"
      - uses: actions/cache/restore@v5
        with: {path: report, key: "pirfleet-${{ github.run_id }}", restore-keys: pirfleet-}
      - name: Audit
        run: pirfleet audit models --report report --baseline report --fail-on ${{ inputs.accept && 'never' || 'error' }}
      - if: success()
        uses: actions/cache/save@v5
        with: {path: report, key: "pirfleet-${{ github.run_id }}"}
      - if: always()
        run: cat report/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v6
        with: {name: report, path: report}
