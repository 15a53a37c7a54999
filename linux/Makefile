# SPDX-License-Identifier: GPL-2.0-or-later
# make [modules | modules_install | clean] KDIR=... [ARCH=arm64 CROSS_COMPILE=...]
# make source DESTDIR=...	a copy that needs nothing of CNA's tree, as for DKMS

KDIR ?= /lib/modules/$(shell uname -r)/build
FIRMWARE_HEADERS := $(wildcard include/cna/*.h ../services/include/cna/*.h)

.PHONY: modules modules_install clean source

modules modules_install clean:
	$(MAKE) -C "$$KDIR" M="$$PWD" $@

source:
	@[ -n "$$DESTDIR" ] || { echo "Name a folder: DESTDIR=..." >&2; exit 2; }
	install -D -m 644 -t "$$DESTDIR" Kbuild Makefile dkms.conf cna_*.[ch]
	install -D -m 644 -t "$$DESTDIR/store" store/Makefile store/*.[ch] store/*.service
	install -D -m 644 -t "$$DESTDIR/include" include/*.h
	install -D -m 644 -t "$$DESTDIR/include/cna" $(FIRMWARE_HEADERS)

export KDIR
