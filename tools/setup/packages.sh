#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# Install the Debian packages that are missing. Only that needs root.
set -eu

fail() {
	printf '%s\n' "$@" >&2
	exit 1
}

list=${1:-$(dirname "$0")/packages.txt}

command -v dpkg-query >/dev/null ||
	fail "The build needs Debian 12. A debian:12 container will do."

find_missing() {
	installed=$(dpkg-query --show --showformat '${db:Status-Status} ${Package}\n' |
		sed -n 's/^installed //p')
	sed -e 's/ *#.*//' -e '/^$/d' "$list" | grep -Fxv "$installed" | xargs
}

[ -n "$(find_missing)" ] || exit 0

# Another make may be installing them now.
exec 9<"$list"
flock 9
missing=$(find_missing)
[ -n "$missing" ] || exit 0

as_root=
if [ "$(id -u)" -ne 0 ]; then
	# Without a terminal, sudo cannot ask for a password.
	if sudo -n true 2>/dev/null || { [ -t 0 ] && sudo -v; }; then
		as_root=sudo
	else
		fail "Some packages are missing, and sudo is not available. As root, run:" \
			"    apt-get update && apt-get install --no-install-recommends $missing" \
			"Nothing else in the build needs root."
	fi
fi

log=$(mktemp --tmpdir cna-packages.XXXXXX.log)
echo "[setup] installing $missing (log: $log)" >&2

apt_get() {
	$as_root env DEBIAN_FRONTEND=noninteractive \
		apt-get -o DPkg::Lock::Timeout=600 "$@" >>"$log" 2>&1 9<&-
}

# A broken third-party source fails the update, yet need not stop the install.
apt_get update || echo "[setup] apt-get update failed; trying to go on" >&2
# shellcheck disable=SC2086 # One word a package.
apt_get install --yes --no-install-recommends $missing ||
	fail "apt-get could not install the packages:" "$(tail -n 8 "$log")" \
		"The whole log is $log"
rm "$log"
