# Builds the wheels, the archives and the plugins. For a tag it also drafts a release with them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  executable:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04, options: --zig --compatibility manylinux_2_28 }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm, options: --zig --compatibility manylinux_2_28 }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install 'maturin[zig]>=1.8,<2' pytest
      - run: maturin build --release --target "$TARGET" --out dist ${{ matrix.options }}
      - name: Test the installed wheel
        run: |
          pip install dist/*.whl
          pytest --override-ini pythonpath= python/tests/test_check.py
      - name: Test calls
        if: runner.os == 'Linux'
        run: pytest --override-ini pythonpath= python/tests/test_session.py
      - name: Pack the archive
        run: |
          mkdir "clinit-$TARGET"
          cp "target/$TARGET/release/clinit${{ matrix.suffix }}" LICENSE README.md "clinit-$TARGET"
          tar -czf "dist/clinit-$TARGET.tar.gz" "clinit-$TARGET"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  plugins:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
      - name: Publish both plugins to a folder, as a Maven repository
        run: |
          mvn --batch-mode -f plugins/maven deploy "-DaltDeploymentRepository=local::default::file://$PWD/clinit-plugins"
          gradle -p plugins/gradle publishToMavenLocal "-Dmaven.repo.local=$PWD/clinit-plugins"
          mkdir dist
          tar -czf dist/clinit-plugins.tar.gz clinit-plugins
      - uses: actions/upload-artifact@v4
        with:
          name: plugins
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: [executable, plugins]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum clinit-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" clinit-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
