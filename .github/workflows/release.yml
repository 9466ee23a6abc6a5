name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: .ci/run
      - name: Import the signing key, if there is one
        env:
          GPG_PRIVATE_KEY: ${{ secrets.GPG_PRIVATE_KEY }}
        run: |
          if [ -n "$GPG_PRIVATE_KEY" ]; then
            gpg --batch --import <<< "$GPG_PRIVATE_KEY"
            gpg --list-secret-keys --with-colons | awk -F: '$1 == "fpr" { print "GPG_FINGERPRINT=" $10; exit }' >> "$GITHUB_ENV"
          fi
      - run: make release
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
