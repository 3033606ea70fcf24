#!/usr/bin/env bash
# Runs the jar as a user would, in a copy of examples/greenhouse that has Lynceus and Jason in lib/.
set -euo pipefail

separator=:
[ "${OS:-}" = Windows_NT ] && separator=';'

java -jar lib/lynceus.jar plugins
echo 'dry(1) : 0.75' | java -jar lib/lynceus.jar query --json - 'dry(1)' | grep -F 0.75
javac -cp 'lib/*' Greenhouse.java
java -Djava.awt.headless=true -cp ".${separator}lib/*" \
  jason.infra.local.RunLocalMAS filtered.mas2j --no-net 2>&1 | tee run.log
grep -F 'Lynceus latency, soil' run.log
