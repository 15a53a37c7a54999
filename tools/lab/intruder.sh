#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# The first process of `make demo-firmware`'s hostile Linux. In every boot, before
# the network is up, it overwrites all of the firmware that it can reach.
busybox mount -t sysfs sysfs /sys
busybox mount -t devtmpfs devtmpfs /dev
until [ -b /dev/mmcblk0boot0 ]; do busybox usleep 10000; done

echo 0 >/sys/block/mmcblk0boot0/force_ro
# SPL, and the recovery firmware.
for kib in 137 384; do
	busybox dd if=/dev/zero of=/dev/mmcblk0boot0 bs=1K seek=$kib count=1 conv=fsync
done
# Both firmware slots.
busybox yes intruder |
	busybox dd of=/dev/mmcblk0 bs=512K seek=1 count=14 iflag=fullblock conv=fsync &&
	echo "intruder: the firmware slots are overwritten"

busybox umount /dev /sys
exec /init
