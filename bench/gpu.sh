#!/usr/bin/env bash
# Checks, tunes and times a card in under eight minutes. The card's host needs no compiler.
#   bench/gpu.sh build DIR            where Go is: puts the binaries in DIR
#   bench/gpu.sh DIR [cuda|opencl]    where the card is
# SIDE sets the cube that is timed (512).
set -euo pipefail

if [[ ${1:-} == build ]]; then
	mkdir -p "${2:?name a folder for the binaries}"
	kit=$(realpath "$2")
	cd "$(dirname "$0")/.."
	go build -ldflags=-s -o "$kit" ./cmd/rtm
	go test -c -ldflags=-s -o "$kit" ./internal/{device/gpu,wave,wave/replay}
	exit
fi

cd "${1:?name the folder that 'bench/gpu.sh build' filled}"
device=${2:-cuda} side=${SIDE:-512} failed=0
XDG_CACHE_HOME=$(mktemp -d) # the first timings are untuned, and the user's own winners stay
export XDG_CACHE_HOME
trap 'rm -r "$XDG_CACHE_HOME"' EXIT

# within SECONDS COMMAND... notes a failure, and goes on.
within() {
	echo "== ${*:2}"
	timeout "$@" || { failed=1 && echo "== FAILED, or took over $1 s"; }
}

# The tests skip what has no device, so this comes first.
./rtm bench -device "$device" -shape 64,64,64 -steps 1 >/dev/null
within 50 ./gpu.test -test.run "(?i)${device}Matches|Tuned/$device"
within 40 ./wave.test -test.run "(Fast|Split)/$device"
within 30 ./replay.test -test.run "EveryMethod/$device"
if [[ $device == cuda ]] && command -v compute-sanitizer >/dev/null; then
	within 40 compute-sanitizer --error-exitcode 1 --tool memcheck ./gpu.test -test.run Tuned/cuda
	within 40 compute-sanitizer --error-exitcode 1 --tool racecheck ./rtm bench -device cuda -shape 40,40,150 -steps 1
fi

cube=(-device "$device" -shape "$side,$side,$side")
within 20 ./rtm bench "${cube[@]}" -steps 200
within 20 ./rtm bench "${cube[@]}" -steps 100 -order 16
within 60 ./rtm bench "${cube[@]}" -physics tti
within 140 ./rtm tune "${cube[@]}"
within 20 ./rtm bench "${cube[@]}" -steps 200
exit "$failed"
