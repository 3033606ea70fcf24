# Builds the jar for every platform, runs it on each, and publishes it for a tag such as v0.1.0.
name: jar

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  checks:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      # The last is the default; the tests find the other for Jason 3.3.
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: |
            21
            17
          cache: maven
      - run: .ci/run

  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
          cache: maven
      - name: Install the linker and the targets
        run: |
          python3 -m venv "$RUNNER_TEMP/zig"
          "$RUNNER_TEMP/zig/bin/pip" install cargo-zigbuild==0.24.1 ziglang==0.17.1
          echo "$RUNNER_TEMP/zig/bin" >> "$GITHUB_PATH"
          rustup target add aarch64-unknown-linux-gnu x86_64-pc-windows-gnu \
            aarch64-apple-darwin x86_64-apple-darwin
      - run: cargo xtask dist --all-platforms
      - uses: actions/upload-artifact@v4
        with:
          name: jars
          path: target/dist/*.jar
      - uses: actions/upload-artifact@v4
        with:
          name: jason
          path: target/java/release/jason

  run:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, windows-latest, macos-latest, macos-15-intel]
        java: [17, 25]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: ${{ matrix.java }}
      - uses: actions/download-artifact@v4
        with:
          path: examples/greenhouse/lib
          merge-multiple: true
      - run: ../../.github/try-jar.sh
        working-directory: examples/greenhouse

  publish:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [checks, run]
    runs-on: ubuntu-latest
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@v4
      # Also writes Maven's settings for the server `github`.
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
      - uses: actions/download-artifact@v4
        with:
          name: jars
          path: dist
      - name: Publish the Maven artifact and the release
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: |
          version=$(mvn --quiet --file java/pom.xml help:evaluate -Dexpression=project.version -DforceStdout)
          if [ "v$version" != "$GITHUB_REF_NAME" ]; then
            echo "the tag is $GITHUB_REF_NAME, but java/pom.xml says $version" >&2
            exit 1
          fi
          mvn --batch-mode org.apache.maven.plugins:maven-deploy-plugin:3.1.4:deploy-file \
            -DpomFile=java/pom.xml -Dfile=dist/lynceus.jar \
            -Dsources=dist/lynceus-sources.jar -Djavadoc=dist/lynceus-javadoc.jar \
            -DrepositoryId=github -Durl="https://maven.pkg.github.com/$GITHUB_REPOSITORY"
          gh release create "$GITHUB_REF_NAME" --generate-notes dist/*.jar
