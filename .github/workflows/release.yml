name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  executables:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: linux-x64 }
          - { os: ubuntu-24.04-arm, target: linux-arm64 }
          - { os: macos-15, target: macos-arm64 }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - run: npm ci
      - run: npm run compile
      - name: Try the executable, whose version must be the tag's
        run: |
          dist/livepty --version | grep -Fw "${GITHUB_REF_NAME#v}"
          dist/livepty snap -- tty | grep /dev/
      - run: tar -czf "livepty-${{ matrix.target }}.tar.gz" LICENSE -C dist livepty
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: livepty-*.tar.gz

  publish:
    needs: [ci, executables]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      # JSR trusts this workflow's identity, so there is no token to keep.
      id-token: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - run: npm ci
      # The viewer's assets are generated, so git does not know them.
      - run: sh scripts/publish_jsr.sh --allow-dirty
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - name: Attach the executables to a release
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum -- *.tar.gz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --generate-notes -- *
