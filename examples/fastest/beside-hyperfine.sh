#!/usr/bin/env bash
# How often `fastest` and hyperfine, each with its defaults, name the slower of two commands that
# are 3% apart, while a load comes and goes on their core. It needs Linux.
#
#     cargo build --release -p fastest
#     examples/fastest/beside-hyperfine.sh target/release/fastest 20
set -eu
fastest=${1:?the path of the fastest program}
trials=${2:-20}
quick="awk 'BEGIN { for (i = 0; i < 1000000; i++) sum += i }'"
slow=${quick/1000000/1030000}

taskset -cp 0 $$ > /dev/null
while kill -0 $$ 2> /dev/null; do
    timeout $((1 + RANDOM % 4)) sh -c 'while :; do :; done' || true
    sleep $((1 + RANDOM % 4))
done > /dev/null &

# Prints the tool, its exit status, whether it named the slower command, and its milliseconds.
trial() {
    local tool=$1 winner=$2 start status=0 output
    shift 2
    start=$(date +%s%3N)
    output=$("$@" 2> /dev/null) || status=$?
    echo "$tool $status $(grep -E "$winner" <<< "$output" | grep -c 1030000) $(($(date +%s%3N) - start))"
}

for number in $(seq "$trials"); do
    if ((number % 2)); then set -- "$quick" "$slow"; else set -- "$slow" "$quick"; fi
    trial hyperfine ' ran$' hyperfine "$@"
    trial fastest '^(Certified|Best guess)' "$fastest" "$@"
done | tee -a /dev/stderr | awk '{ runs[$1]++; unsure[$1] += $2 != 0; wrong[$1] += $3; time[$1] += $4 }
    END { for (tool in runs) printf "%s: wrong in %d of %d, %d without a verdict, %.1f s on average\n",
        tool, wrong[tool], runs[tool], unsure[tool], time[tool] / runs[tool] / 1000 }'
