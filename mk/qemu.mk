# SPDX-License-Identifier: BSD-3-Clause

.PHONY: qemu
PREBUILD += qemu

qemu: setup ## Build the emulator and print its path
	$(PYTHON) -m build.qemu
