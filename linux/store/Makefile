# SPDX-License-Identifier: GPL-2.0-or-later
# make [cna-store | install | clean] [CROSS_COMPILE=... | CC=...] [DESTDIR=... PREFIX=...]

ifeq ($(origin CC),default)
CC := $(CROSS_COMPILE)gcc
endif
CFLAGS ?= -O2 -Wall -Wextra
PREFIX ?= /usr
export DESTDIR PREFIX

# In the first in a source package, and in the second in CNA's tree.
HEADERS := $(firstword $(wildcard ../include/cna ../../services/include/cna))

.PHONY: install clean

# After the system's, since ../include has a stdint.h for the kernel.
cna-store: main.c card.c card.h $(HEADERS)/courier.h
	$(CC) -idirafter $(dir $(HEADERS)) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ main.c card.c

install: cna-store
	install -D -t "$$DESTDIR$$PREFIX/sbin" cna-store
	install -D -m 644 -t "$$DESTDIR$$PREFIX/lib/systemd/system" cna-store.service

clean:
	rm -f cna-store
