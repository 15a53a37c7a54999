#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# Make the virtual environment $1 hold the requirements in $2.
set -eu

venv=$1
requirements=$2
# Written last, so an interrupted run is done again.
stamp=$venv/installed-requirements.txt
log=$venv.log

if cmp -s "$requirements" "$stamp"; then
	exit 0
fi

cache=$(dirname "$venv")
if ! mkdir -p "$cache" || [ ! -w "$cache" ]; then
	echo "Cannot write the cache $cache. Set CNA_CACHE to a folder that you can." >&2
	exit 1
fi

exec 9>"$venv.lock"
flock 9
if cmp -s "$requirements" "$stamp"; then
	exit 0
fi

install() {
	# Debian's own Python, whatever else is on the PATH.
	if [ ! -e "$stamp" ]; then
		/usr/bin/python3 -m venv --clear "$venv" || return
	fi
	rm -f "$stamp"
	"$venv/bin/python" -m pip install --no-compile --no-deps \
		--disable-pip-version-check --requirement "$requirements" &&
		"$venv/bin/python" -m pip check
}

echo "[setup] installing Python packages into $venv" >&2
if ! install >"$log" 2>&1; then
	echo "The Python packages could not be installed:" >&2
	tail -n 8 "$log" >&2
	echo "The whole log is $log" >&2
	exit 1
fi
cp "$requirements" "$stamp"
