#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# Make the trees that TF-A's makefile and the SDK's run in. ../Makefile sets BUILD_*.
#
# They hold only links, and the builds name each source through those. So no
# source folder is written to, and its path, which make might not be able to
# parse, reaches neither make nor the image.
set -eu

checkout=$(cd .. && pwd -P)
work=$BUILD_O/cna-work
memcpy=$BUILD_NEWLIB_SRC/newlib/libc/machine/aarch64
mkdir -p "$work"

# describe FOLDER...: what make's timestamps miss, if the tree uses these folders.
describe() {
	echo "$BUILD_VERSION $BUILD_SERVICE_KIND $BUILD_CROSS_COMPILE"
	# shellcheck disable=SC2086 # It may start with a wrapper, such as ccache.
	${BUILD_CROSS_COMPILE}gcc --version
	cksum Makefile scripts/lay-out.sh
	printf '%s\n' "$@"
	realpath -m "$@"
}

# source_names FOLDER...
source_names() {
	find -H "$@" -name cna-work -prune -o \( -name '*.[chS]' -o -name '*.mk' \) \
		! -name '.*' -print | LC_ALL=C sort
}

# renew NAME DESCRIPTION: start the tree afresh with link_NAME if that has changed.
renew() {
	tree=$work/$1
	if [ ! -f "$tree/description" ] || [ "$(cat "$tree/description")" != "$2" ]; then
		rm -rf "$tree"
		mkdir "$tree"
		"link_$1"
		printf '%s\n' "$2" >"$tree/description"
	fi
}

# link_all FOLDER PLACE: all but what the tree has already.
link_all() {
	for entry in "$1"/*; do
		[ -e "$2/${entry##*/}" ] || ln -s "$entry" "$2"
	done
}

link_bl31() {
	mkdir -p "$tree/build" "$tree/cna/apps" "$tree/plat/cna"
	for folder in common $BUILD_PLATFORMS; do
		ln -s "$checkout/tf-a-plat/$folder" "$tree/plat/cna"
	done
	ln -s "$checkout/services" "$tree/cna"
	ln -s "$checkout/apps/echo" "$tree/cna/apps"
	ln -s "$memcpy" "$tree/cna/newlib"
	ln -s "$BUILD_MBEDTLS_SRC" "$tree/cna/mbedtls"
	ln -s ../../service/out "$tree/cna/service"
	link_all "$BUILD_TFA_SRC/plat" "$tree/plat"
	link_all "$BUILD_TFA_SRC" "$tree"
}

link_service() {
	ln -s "$BUILD_SERVICE_FOLDER" "$tree/service"
	ln -s "$checkout/sdk" "$checkout/apps/echo" "$checkout/services/base" "$tree"
	ln -s "$checkout/services/include" "$tree/interface"
	ln -s "$memcpy" "$tree/newlib"
	ln -s "$BUILD_LIBC_SRC" "$tree/tf-a"
	ln -s "$BUILD_MBEDTLS_SRC" "$tree/mbedtls"
	ln -s "$BUILD_LWIP_SRC" "$tree/lwip"
	ln -s ../generated "$tree/generated"
}

# It keeps its time unless it changes.
write_header() {
	mkdir -p "$work/generated"
	if [ -z "$BUILD_CONFIG_H" ]; then
		echo '#error "this service needs CONFIG_H=file, which cna config header writes"'
	else
		cat "$BUILD_CONFIG_H"
	fi >"$work/header"
	cmp -s "$work/header" "$work/generated/cna_config.h" ||
		cp "$work/header" "$work/generated/cna_config.h"
}

renew bl31 "$(
	describe "$checkout" "$BUILD_TFA_SRC" "$memcpy" "$BUILD_MBEDTLS_SRC"
	source_names . ../services ../apps/echo
)"
[ "$BUILD_SERVICE_KIND" != 0 ] || exit 0

write_header
renew service "$(
	describe "$checkout" "$BUILD_SERVICE_FOLDER" "$BUILD_LIBC_SRC" "$memcpy" \
		"$BUILD_MBEDTLS_SRC" "$BUILD_LWIP_SRC"
	source_names "$BUILD_SERVICE_FOLDER" ../sdk ../services/include
)"
