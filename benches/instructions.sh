#!/usr/bin/env bash
# Prints the instructions that one operation of each workload takes, and the workload's outcome.
# Only the timed part is counted. It needs valgrind.
#
#   benches/instructions.sh                  every workload
#   benches/instructions.sh full_hit cast    those named
#
# Each profile is left in target/callgrind/, to see where the instructions go:
#
#   callgrind_annotate target/callgrind/cast.out                    by each function's own cost
#   callgrind_annotate --inclusive=yes target/callgrind/cast.out    with what it calls
#
# It builds with the `bench` profile. While tuning, CARGO_PROFILE_BENCH_INCREMENTAL=true with
# CARGO_PROFILE_BENCH_CODEGEN_UNITS=16 rebuilds sooner, and CARGO_PROFILE_BENCH_DEBUG=line-tables-only
# gives costs by line.
set -euo pipefail
cd "$(dirname "$0")/.."

command -v valgrind >/dev/null || { echo "error: valgrind is not installed" >&2; exit 1; }
target=${CARGO_TARGET_DIR:-target}
cargo build --quiet --profile bench --manifest-path benches/instructions/Cargo.toml --target-dir "$target"
program=$target/release/hecs-gas-instructions
[ $# -gt 0 ] || set -- $("$program")

mkdir -p "$target/callgrind"
printf '%-16s%14s  %s\n' workload instructions outcome
for name in "$@"; do
    profile=$target/callgrind/$name.out
    result=$(valgrind --quiet --tool=callgrind --toggle-collect='*::counted_part' \
        --callgrind-out-file="$profile" "$program" "$name")
    read -r operations outcome <<<"$result"
    awk -v name="$name" -v operations="$operations" -v outcome="$outcome" \
        '$1 == "totals:" { printf "%-16s%14.1f  %s\n", name, $2 / operations, outcome }' "$profile"
done
