#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# QEMU's compiler. It leaves large files that our boards hardly run unoptimized.
for source; do :; done

case $source in
# Instruction sets that a Cortex-A53 lacks, and AArch32's vectors.
*/arm/tcg/*sve*.c | */arm/tcg/*sme*.c | */arm/tcg/*mve*.c | */translate-neon.c | \
	*/translate-vfp.c)
	set -- "$@" -O0
	;;
# QMP's generated code, and features that the lab does not use.
qapi/*.c | trace/*.c | ../src/block/qcow2*.c | ../src/migration/*.c)
	set -- "$@" -O0
	;;
esac
# Tracking macros serves only the error messages, and takes a tenth of the time.
exec cc -ftrack-macro-expansion=0 "$@"
