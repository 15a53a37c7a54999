#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# build.sh TARGET: patch a copy of U-Boot, add the board, and build. Makefile runs it.
set -eu

SUPPORTED=2025.01
# Without this fix, a signed configuration can be made to boot other images.
FIX=CVE-2026-46728
PROPER="u-boot.bin u-boot u-boot-nodtb.bin u-boot.dtb tools/mkimage tools/fit_check_sign"
SPL="spl/u-boot-spl.bin spl/u-boot-spl"
# In place of the time of the build, so that equal inputs give equal images.
export SOURCE_DATE_EPOCH=1736208000

fail() {
	printf 'error: %s\n' "$*" >&2
	exit 1
}

absolute() {
	case $1 in
	/*) printf '%s\n' "$1" ;;
	\~/*) printf '%s\n' "$HOME/${1#??}" ;;
	*) printf '%s\n' "${UBOOT_BUILD_CALLER:?PWD is not set, so paths must start with /}/$1" ;;
	esac
}

out=$(absolute "${UBOOT_BUILD_O:?O is empty}")
source=$(absolute "$UBOOT_BUILD_UBOOT_SRC")
work=$out/cna-work
tree=$work/src

check_source() {
	[ -f "$source/common/board_f.c" ] ||
		fail "UBOOT_SRC: $source is not the top of a U-Boot source tree." \
			"Run \`make sources-u-boot OUTPUT=folder\` and give SOURCES=folder."
	version=$(sed -En 's/^(VERSION|PATCHLEVEL) *= *//p' "$source/Makefile" | paste -sd . -)
	[ "$version" = $SUPPORTED ] ||
		fail "UBOOT_SRC: $source holds U-Boot $version. Supported: U-Boot $SUPPORTED."
}

# apply FILE NAME
apply() {
	patch --directory="$tree" -p1 --force --fuzz=0 --no-backup-if-mismatch <"$1" ||
		fail "UBOOT_SRC: $2 does not apply to it. Supported: U-Boot $SUPPORTED."
}

add_signature_fix() {
	patches=$(absolute "$UBOOT_BUILD_SOURCES")/u-boot/debian/patches
	[ -f "$patches/$FIX-1.patch" ] ||
		fail "UBOOT_SRC: it lacks the fix for $FIX." \
			"Run \`make sources-u-boot OUTPUT=folder\` and give SOURCES=folder too."
	echo "UBOOT_SRC lacks the fix for $FIX. Adding it to a copy."
	# The third only adds a test.
	apply "$patches/$FIX-1.patch" "the fix for $FIX"
	apply "$patches/$FIX-2.patch" "the fix for $FIX"
}

# Afresh if the source or the patch has changed.
copy_and_patch() {
	state=$({
		cat u-boot.patch
		find "$source"/* -type f -printf '%p %s %T@\n' | LC_ALL=C sort
	} | cksum)
	[ ! -f "$work/state" ] || [ "$(cat "$work/state")" != "$state" ] || return 0
	rm -rf "$work"
	mkdir -p "$tree"
	cp -R "$source"/* "$tree"
	chmod -R u+w "$tree"
	apply u-boot.patch boot/u-boot.patch
	grep -q fit_config_get_hash_list "$tree/boot/image-fit-sig.c" || add_signature_fix
	echo "$state" >"$work/state"
}

# put FILE PLACE: it keeps its time unless it changes.
put() {
	cmp -s "$1" "$tree/$2" || install -D -m 644 "$1" "$tree/$2"
}

lay_out() {
	check_source
	board=$(absolute "$UBOOT_BUILD_BOARD_SRC")
	[ -f "$board/configs/nitrogen8m_defconfig" ] ||
		fail "BOARD_SRC: $board has no configs/nitrogen8m_defconfig."
	copy_and_patch
	find -L "$board" -type f -printf '%P\n' | while IFS= read -r name; do
		put "$board/$name" "$name"
	done
	for name in boot.h courier.h errors.h firmware.h image_keys.h smc.h; do
		put ../services/include/cna/$name include/cna/$name
	done
}

# A failed build must not leave an older image where it could be flashed.
remove() {
	for product; do
		rm -f "$out/${product##*/}"
	done
}

# build OPTIONS TARGETS PRODUCT...: with the board's defconfig and these further lines.
build() {
	[ "$(printf %s "$out" | LC_ALL=C tr -cd 'A-Za-z0-9_./+@~\200-\377-')" = "$out" ] ||
		fail "O: U-Boot cannot be built in $out. Use letters, digits, '_', '-' and '.'."
	mkdir -p "$work/build"
	{
		cat "$tree/configs/nitrogen8m_defconfig"
		printf '%s\n' "$1"
	} >"$work/build/.config"
	for targets in olddefconfig "$2"; do
		# Only binman needs Python, and `make image` does its job.
		# shellcheck disable=SC2086 # One word a target.
		"$MAKE" -C "$tree" O="$work/build" NO_PYTHON=1 HOSTCC="$UBOOT_BUILD_HOSTCC" \
			CROSS_COMPILE="$UBOOT_BUILD_CROSS_COMPILE" $targets
	done
	shift 2
	for product; do
		cp "$work/build/$product" "$out"
	done
}

spl_options() {
	case $UBOOT_BUILD_RANKS in
	1 | 2) echo "CONFIG_DDR_RANK_BITS=$((UBOOT_BUILD_RANKS - 1))" ;;
	*) fail "RANKS: there is no '$UBOOT_BUILD_RANKS'. Choose from: 1 2" ;;
	esac
	case $UBOOT_BUILD_HAB in
	0) ;;
	1) cat hab.config ;;
	*) fail "HAB: there is no '$UBOOT_BUILD_HAB'. Choose from: 0 1" ;;
	esac
}

add_timings() {
	vendor=$(absolute "$UBOOT_BUILD_VENDOR")
	for name in lpddr4_timing_8mq.c lpddr4_timing_ch2.h; do
		[ -f "$vendor/$name" ] ||
			fail "VENDOR: $vendor has no $name: docs/guide/flashing.md."
		put "$vendor/$name" "board/boundary/nitrogen8m/$name"
	done
}

# shellcheck disable=SC2086 # One word a product.
case $1 in
tree) lay_out ;;
u-boot)
	remove $PROPER
	lay_out
	build "" "u-boot.bin u-boot.dtb" $PROPER
	;;
spl)
	remove $SPL
	options=$(spl_options)
	lay_out
	add_timings
	build "$options" spl/u-boot-spl.bin $SPL
	;;
clean)
	remove $PROPER $SPL
	rm -rf "$work"
	;;
esac
