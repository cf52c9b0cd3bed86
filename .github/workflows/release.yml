# A tag vX.Y.Z makes a release. Started by hand on a branch, this builds and packs but releases nothing.
# See docs/releasing.md.
name: Release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

concurrency: release-${{ github.ref }}

defaults:
  run:
    shell: bash

env:
  RUST_VERSION: 1.95.0

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: The tag names the version
        if: github.ref_type == 'tag'
        run: |
          expected=v$(node --print 'require("./npm/package.json").version')
          [[ $GITHUB_REF_NAME == "$expected" ]] || { echo "::error::the tag must be $expected"; exit 1; }
      - run: rustup default "$RUST_VERSION"
      - run: .ci/run

  build:
    name: build ${{ matrix.platform }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-24.04, musl: x86_64-unknown-linux-musl }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm, musl: aarch64-unknown-linux-musl }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: win32-x64, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - name: Keep line ends as they are committed
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: rustup default "$RUST_VERSION"
      - run: cargo install --locked cargo-bundle-licenses@5.0.0
      - name: Install the musl target and zig
        if: matrix.musl
        env:
          MUSL: ${{ matrix.musl }}
        run: |
          rustup target add "$MUSL"
          python3 -m venv "$RUNNER_TEMP/zig"
          "$RUNNER_TEMP/zig/bin/pip" install cargo-zigbuild==0.24.0 ziglang==0.17.1
          echo "$RUNNER_TEMP/zig/bin" >>"$GITHUB_PATH"
      - run: scripts/dist --complete
      - name: The binary and the musl addon run on Alpine
        if: matrix.musl
        run: |
          docker run --rm --volume "$PWD:/girder:ro" --workdir /girder node:20-alpine sh -ec '
            tar -xzf dist/*.tar.gz -C /opt
            /opt/girder -C tests/shop def charge
            GIRDER_ADDON=/opt/girder.musl.node node --test tests/addon/addon.test.js'
      - uses: actions/upload-artifact@v4
        with:
          name: archive-${{ matrix.platform }}
          path: dist/girder-*-${{ matrix.platform }}.tar.gz*
          if-no-files-found: error

  pack:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/download-artifact@v4
        with:
          pattern: archive-*
          merge-multiple: true
          path: dist
      - run: scripts/install-node-tools
      - env:
          REPOSITORY: ${{ github.repository }}
        run: node npm/pack.js --archives dist --out dist --repository "$REPOSITORY"
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: [check, pack]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      attestations: write
      contents: write
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
      - uses: actions/attest-build-provenance@v3
        with:
          subject-path: "*.tar.gz"
      # The npm tarballs are not attached: installing one would look its platform packages up on the registry.
      - env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
          PRERELEASE: ${{ contains(github.ref_name, '-') }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes --prerelease="$PRERELEASE" ./*.tar.gz ./*.sha256

  # Only for a repository that owns the package names, and says so.
  publish:
    if: vars.PUBLISH_TO_NPM == 'true'
    needs: release
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    environment: npm
    permissions:
      id-token: write
    steps:
      # Trusted publishing needs a newer npm than Node 20 has.
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: actions/download-artifact@v4
        with:
          name: release
      - name: Publish the platform packages, then the one that depends on them
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
          DIST_TAG: ${{ contains(github.ref_name, '-') && 'next' || 'latest' }}
        run: |
          if [[ $NPM_TOKEN ]]; then
            registry=$(npm config get registry)
            npm config set "${registry#https:}:_authToken" "\${NPM_TOKEN}"
          fi
          version=${GITHUB_REF_NAME#v}
          for tarball in ./girder-mcp-*-"$version".tgz "./girder-mcp-$version.tgz"; do
            # A second run goes on where the first one failed. Other content under this version still fails.
            published=$(npm view "$(basename "$tarball" "-$version.tgz")@$version" dist.integrity 2>/dev/null || true)
            [[ $published == "sha512-$(openssl dgst -sha512 -binary "$tarball" | base64 --wrap=0)" ]] ||
              npm publish "$tarball" --provenance --access public --tag "$DIST_TAG"
          done
