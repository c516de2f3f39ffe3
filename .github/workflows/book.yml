name: Test and publish the book

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: book-${{ github.ref }}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
      - name: Restore the downloaded data sets
        id: restored
        uses: actions/cache/restore@v6
        with:
          path: ~/.cache/actlib
          key: data-newest
          restore-keys: data-
      - name: Lint, test and re-run every notebook
        run: .ci/run
        # Less than the job's limit, so that there is time to save the cache.
        timeout-minutes: 50
        env:
          # These tests read outputs of other people's code, which the repository does not hold.
          PYTEST_ADDOPTS: -m "not reference"
      # A saved cache cannot be changed, so it is named by its content. A run that the mirror's
      # rate limit cuts short then leaves its files for the next one to add to.
      - name: Name the cache
        id: cache
        if: always()
        run: |
          mkdir -p ~/.cache/actlib && cd ~/.cache/actlib
          content=$(find . -type f -printf '%p %s\n' | sort | sha256sum | cut -c -16)
          echo "key=data-$content" >> "$GITHUB_OUTPUT"
      - name: Save the downloaded data sets, whatever the tests did
        if: always() && steps.cache.outputs.key != steps.restored.outputs.cache-matched-key
        uses: actions/cache/save@v6
        with:
          path: ~/.cache/actlib
          key: ${{ steps.cache.outputs.key }}

  publish:
    if: github.ref == 'refs/heads/main' && github.event_name != 'pull_request'
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
      - run: pip install -r requirements.txt -e .
      - name: Fill in the repository's address
        run: |
          sed -i "s|^  url: \"\"|  url: $GITHUB_SERVER_URL/$GITHUB_REPOSITORY|" _config.yml
      - run: jupyter-book build --warningiserror --keep-going .
      - name: Push the notebooks that Colab opens
        env:
          GIT_INDEX_FILE: ${{ runner.temp }}/colab-index
        run: |
          git --work-tree=_build/colab add --all
          commit=$(git -c user.name="github-actions[bot]" \
            -c user.email="github-actions[bot]@users.noreply.github.com" \
            commit-tree "$(git write-tree)" -m "Notebooks of $GITHUB_SHA that install actlib")
          git push --force origin "$commit:refs/heads/colab"
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html
      - id: pages
        uses: actions/deploy-pages@v5
