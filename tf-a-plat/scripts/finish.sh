#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# Copy TF-A's results from its folder $1 to O, with the manifest in their slot.
# ../Makefile sets BUILD_*, and ../common/mx8_manifest_slot.S describes the slot.
set -eu

SLOT_SIZE=16384
MARKER_SIZE=16
PAGE_SIZE=4096

built=$BUILD_O/cna-work/bl31/$1
draft=$BUILD_O/cna-work/draft
blob=$draft/manifest.dtb

fail() {
	printf 'error: MANIFEST: %s %s\n' "$BUILD_MANIFEST" "$*" >&2
	exit 1
}

# expect PROPERTY VALUE WHOSE
expect() {
	found=$(fdtget -t u "$blob" / "$1") || fail "is not a manifest: cannot read its $1."
	[ "$found" = "$2" ] || fail "has $1 = $found, but $3 is $2."
}

read_manifest() {
	case $BUILD_MANIFEST in
	*.dts) dtc -I dts -O dtb -o "$blob" "$BUILD_MANIFEST" || fail "does not compile." ;;
	*.toml) fail "is not a manifest. \`cna manifest create\` makes one from it." ;;
	*) cp "$BUILD_MANIFEST" "$blob" ;;
	esac
	[ "$(wc -c <"$blob")" -le $((SLOT_SIZE - MARKER_SIZE)) ] ||
		fail "is larger than its slot, of $((SLOT_SIZE - MARKER_SIZE)) bytes."
	expect version 1 "this firmware's"
	expect memory.secure_mib "$BUILD_SECURE_MIB" SECURE_MIB
	expect memory.queue_kib "$BUILD_QUEUE_KIB" QUEUE_KIB
}

# is_set PROPERTY: it has a byte that is not 0.
is_set() {
	fdtget -t bu -d 0 "$blob" / "$1" | grep -q '[1-9]'
}

# These settings are in range, and the firmware could not obey them.
check_settings() {
	if is_set update.lease_seconds && ! is_set update.enabled; then
		fail "has update.lease_seconds, which needs update.enabled = 1."
	fi
	case $BUILD_SERVICE_KIND in
	0) ! is_set agent.dhcp || fail "has agent.dhcp, but the echo service has no DHCP client." ;;
	1)
		expect trusted.shared 0 "the agent's"
		is_set agent.operator_ca || fail "has no agent.operator_ca, which the agent needs."
		if ! is_set agent.store || is_set agent.development_secret; then
			is_set agent.certificate ||
				fail "has no agent.certificate, which an agent without a store needs."
		fi
		;;
	esac
}

embed() {
	markers=$(LC_ALL=C grep -abo CNA-slot "$1" | cut -d : -f 1)
	for marker in $markers; do
		slot=$((marker + MARKER_SIZE - SLOT_SIZE))
		if [ $((slot % PAGE_SIZE)) -eq 0 ]; then
			dd if="$blob" of="$1" bs=$PAGE_SIZE seek=$((slot / PAGE_SIZE)) \
				conv=notrunc status=none
			return
		fi
	done
	fail "has no slot to go in."
}

rm -rf "$draft"
mkdir "$draft"
cp -p "$built/bl31.bin" "$built/bl31/bl31.elf" "$built/bl31/bl31.map" "$draft"
if [ -n "$BUILD_MANIFEST" ]; then
	read_manifest
	check_settings
	embed "$draft/bl31.bin"
	embed "$draft/bl31.elf"
fi
[ "$BUILD_SERVICE_KIND" = 0 ] || cp "$BUILD_O/cna-work/service/out/service.elf" "$BUILD_O"
mv "$draft/bl31.map" "$draft/bl31.elf" "$draft/bl31.bin" "$BUILD_O"

printf '%s: %d bytes, for %#x\n' "$BUILD_O/bl31.bin" "$(wc -c <"$BUILD_O/bl31.bin")" \
	$((0xc0000000 - (BUILD_SECURE_MIB << 20)))
[ -n "$BUILD_MANIFEST" ] ||
	echo "It will not boot until it has a manifest: give MANIFEST=file, or run \`cna manifest embed\`."
