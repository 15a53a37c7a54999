#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# Refuse what cannot be built, before anything is. ../Makefile sets BUILD_*.
set -eu

fail() {
	printf 'error: %s\n' "$*" >&2
	exit 1
}

# one_of VARIABLE VALUE CHOICE...
one_of() {
	variable=$1 value=$2
	shift 2
	for choice; do
		[ "$value" != "$choice" ] || return 0
	done
	fail "$variable: there is no '$value'. Choose from: $*"
}

# tree VARIABLE FOLDER PROJECT FILE
tree() {
	[ -f "$2/$4" ] || fail "$1: $2 is not the top of a $3 source tree." \
		"Run \`make sources OUTPUT=folder\` and give SOURCES=folder, or give $1."
}

# series VARIABLE FOLDER PROJECT FILE PREFIX SUPPORTED...
series() {
	tree "$@"
	found=$(sed -En "s/^(#define )?$5_(MAJOR|MINOR)[[:space:]:=]+([0-9]+).*/\3/p" \
		"$2/$4" | paste -sd . -)
	problem="$1: $2 holds $3 ${found:-of no known version}. Supported: $3"
	shift 5
	case " $* " in
	*" $found "*) ;;
	*) fail "$problem $*." ;;
	esac
}

tf_a() {
	tree "$1" "$2" TF-A bl31/bl31.mk
	series "$1" "$2" TF-A Makefile VERSION 2.8 2.12
}

check_sizes() {
	one_of SECURE_MIB "$BUILD_SECURE_MIB" 4 8 16 32 64 128 256
	one_of QUEUE_KIB "$BUILD_QUEUE_KIB" 64 128 256 512 1024 2048 4096 8192 16384 \
		32768 65536 131072
	[ "$BUILD_QUEUE_KIB" -le $(((BUILD_SECURE_MIB - 3) * 1024)) ] ||
		fail "QUEUE_KIB=$BUILD_QUEUE_KIB does not fit in SECURE_MIB=$BUILD_SECURE_MIB," \
			"of which the firmware takes 3."
	[ "$BUILD_SERVICE_KIND" != 1 ] || [ "$BUILD_SECURE_MIB" -ge 8 ] ||
		fail "SECURE_MIB: the agent needs 8 or more, not $BUILD_SECURE_MIB."
}

check_sandboxed_service() {
	folder=$BUILD_SERVICE_FOLDER
	[ -n "$BUILD_SERVICE" ] || fail "SERVICE is empty."
	[ -d "$folder" ] || fail "SERVICE: there is no service '$BUILD_SERVICE'." \
		"Name echo or agent, or give a folder's path, with a / in it."
	sources=0
	for source in "$folder"/*.[cS]; do
		[ -e "$source" ] || continue
		sources=$((sources + 1))
		name=${source##*/}
		[ "$(printf %s "$name" | LC_ALL=C tr -cd 'A-Za-z0-9_.\200-\377-')" = "$name" ] ||
			fail "$name: make cannot build a file with that name." \
				"Use letters, digits, '_', '-' and '.'."
	done
	[ $sources -gt 0 ] || [ -f "$folder/service.mk" ] ||
		fail "SERVICE: there is no service in $folder: it has no C file."

	tf_a LIBC_SRC "$BUILD_LIBC_SRC"
	series MBEDTLS_SRC "$BUILD_MBEDTLS_SRC" "Mbed TLS" include/mbedtls/build_info.h \
		MBEDTLS_VERSION 3.6
	if grep -qs LWIP_DIR "$folder/service.mk"; then
		series LWIP_SRC "$BUILD_LWIP_SRC" lwIP src/include/lwip/init.h LWIP_VERSION 2.2
	fi
}

: "${BUILD_O:?O is empty}"
# shellcheck disable=SC2086 # One word a platform.
one_of PLAT "$BUILD_PLAT" $BUILD_PLATFORMS
check_sizes
tf_a TFA_SRC "$BUILD_TFA_SRC"

memcpy=newlib/libc/machine/aarch64/memcpy.S
tree NEWLIB_SRC "$BUILD_NEWLIB_SRC" newlib $memcpy
if grep -Eq '^#define[[:space:]]+[A-Za-z_]+[[:space:]]+q[0-9]' "$BUILD_NEWLIB_SRC/$memcpy"; then
	fail "NEWLIB_SRC: its memcpy uses SIMD registers, which EL3 does not save." \
		"Supported: newlib 3.3."
fi

[ "$BUILD_SERVICE_KIND" = 0 ] || check_sandboxed_service
[ -z "$BUILD_CONFIG_H" ] || [ -f "$BUILD_CONFIG_H" ] ||
	fail "CONFIG_H: there is no file $BUILD_CONFIG_H."
[ -z "$BUILD_MANIFEST" ] || [ -f "$BUILD_MANIFEST" ] ||
	fail "MANIFEST: there is no file $BUILD_MANIFEST."

# shellcheck disable=SC2086 # It may start with a wrapper, such as ccache.
case $(${BUILD_CROSS_COMPILE}gcc -dumpmachine) in
aarch64*) ;;
*) fail "CROSS_COMPILE: ${BUILD_CROSS_COMPILE}gcc is not a compiler for AArch64." ;;
esac
