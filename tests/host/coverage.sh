#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
#
# Usage: coverage.sh FOLDER MINIMUM PROGRAM...
# Reports on the profiles that the programs left in FOLDER.
set -euo pipefail

folder=$1
minimum=$2
shift 2

objects=("$1")
for program in "${@:2}"; do
	objects+=(-object "$program")
done
options=(-instr-profile="$folder/merged.profdata" "${objects[@]}")

llvm-profdata merge -o "$folder/merged.profdata" "$folder"/*.profraw
llvm-cov show -show-branches=count "${options[@]}" >"$folder/branches.txt"
echo "Each branch is in $folder/branches.txt"
llvm-cov export -summary-only "${options[@]}" |
	python3 "$(dirname "$0")/branch_coverage.py" --minimum="$minimum"
