# Builds the wheel and the desktop installers on each system, and keeps them as artifacts. It publishes nothing.
name: Release builds

on:
  workflow_dispatch:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/setup-python@v5
        with:
          python-version: '3.12'
      - run: npm ci --ignore-scripts
      - run: npm run wheel
      - name: Load a batch from the installed wheel
        run: |
          python -m pip install release/*.whl
          cd "$RUNNER_TEMP"
          printf 'x,label\n1,a\n2,b\n' > table.csv
          batchscope init table.csv --out loader.json
          python -c "import batchscope; assert len(next(iter(batchscope.Loader('loader.json')))['x']) == 2"
      - run: npm run package -- --installers
        env:
          CSC_IDENTITY_AUTO_DISCOVERY: false
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          if-no-files-found: error
          path: |
            release/*.whl
            release/*.AppImage
            release/*.tar.gz
            release/*.dmg
            release/*.exe
