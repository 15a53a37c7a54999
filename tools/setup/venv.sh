#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# venv.sh path|install CACHE REQUIREMENTS: name, or make, the virtual environment.
# Each list of requirements has its own, so that no checkout changes the packages
# under another. CACHE/venv is a link to the one that was set up last.
set -eu

cache=$2
requirements=$3
name=venvs/$(sha256sum <"$requirements" | cut -c 1-16)
venv=$cache/$name
link=$cache/venv
# Written last, so an interrupted run is done again. Release 0.1.0 deletes and
# rewrites it through the link.
stamp=$venv/installed-requirements.txt
log=$link.log

if [ "$1" = path ]; then
	printf '%s\n' "$venv"
	exit 0
fi

install() {
	# Never empty one that has been whole: others may be running in it.
	if [ ! -e "$venv/was-whole" ]; then
		# Debian's own Python, whatever else is on the PATH.
		/usr/bin/python3 -I -m venv --clear "$venv" || return
	fi
	# pylibfdt is compiled, and a firmware developer's shell may name a cross compiler.
	env -u CC -u CFLAGS -u CPPFLAGS -u LDFLAGS -u LDSHARED \
		"$venv/bin/python" -I -m pip install --no-compile --no-deps \
		--disable-pip-version-check --requirement "$requirements" &&
		"$venv/bin/python" -I -m pip check
}

if ! mkdir -p "$cache/venvs" || [ ! -w "$cache" ]; then
	echo "Cannot write the cache $cache. Set CNA_CACHE to a folder that you can." >&2
	exit 1
fi

# tools/build/eviction.py takes this lock too, and goes by the folder's time.
exec 9>"$link.lock"
flock 9

if ! cmp -s "$requirements" "$stamp"; then
	echo "[setup] installing Python packages into $venv" >&2
	if ! install >"$log" 2>&1; then
		echo "The Python packages could not be installed:" >&2
		tail -n 8 "$log" >&2
		echo "The whole log is $log" >&2
		exit 1
	fi
	cp "$requirements" "$stamp"
fi
touch "$venv/was-whole" "$venv"

# Release 0.1.0 kept its one environment where the link goes.
if [ -d "$link" ] && [ ! -L "$link" ]; then
	mv -T "$link" "$(mktemp -d "$cache/venvs/retired.XXXXXX")"
fi
ln -sfn "$name" "$link"
