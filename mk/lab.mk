# SPDX-License-Identifier: BSD-3-Clause
# The emulated board: for scripts, for the demo, and under the conformance suite.

.PHONY: lab demo conformance conformance-core test-lab initramfs test-model

unexport DIR
export CNA_LAB_DIR := $(value DIR)

# Make passes SIGTERM on to a recipe, but on SIGINT it only deletes the file that
# it was making and then waits. So the lab "makes" a file, and ends when it goes.
LAB_RUNNING := build/lab/make-$(shell echo $$PPID)

# The rest are `make image`'s, and all travel as those do.
LAB_VARIABLES := SYSTEM UPDATES FIRMWARE_UPDATES SPL CA CORES TAP FORWARD CLOSED SERIAL FLEET
$(foreach name,$(LAB_VARIABLES),$(eval $(call image_variable,$(name))))

lab: $(LAB_RUNNING) ## Run a board until it is signalled [DIR=folder SERVICE=name SYSTEM=debian UPDATES=1 FIRMWARE_UPDATES=1 SPL=1 CLOSED=1 SERIAL=n FLEET=1 TAP=name FORWARD=ports CORES=4; your own KERNEL= DTB= INITRAMFS= ROOTFS= BOOTARGS= FIT= KEY= CA=]

$(LAB_RUNNING): setup
	@exec setpriv --pdeathsig TERM $(PYTHON) -m lab.serve --dir="$$CNA_LAB_DIR" \
		$(if $(filter file,$(origin SERVICE)),,--service="$$CNA_SERVICE") \
		$(call image_option,SYSTEM,system) \
		$(linux_options) \
		$(call image_option,UPDATES,updates) \
		$(call image_option,FIRMWARE_UPDATES,firmware-updates) \
		$(call image_option,SPL,spl) \
		$(call image_option,CA,ca) \
		$(call image_option,CORES,cores) \
		$(call image_option,TAP,tap) \
		$(call image_option,FORWARD,forward) \
		$(call image_option,CLOSED,closed) \
		$(call image_option,SERIAL,serial) \
		$(call image_option,FLEET,fleet) \
		--stop-when-deleted=$@

demo: setup ## Show the service outlasting Linux, on the emulated board [OUTPUT=folder]
	@exec $(PYTHON) -m lab.demo $(output_option)

conformance: setup ## Run the conformance suite (ARGS=pytest's options)
	$(PYTHON) -m pytest tests/conformance --ignore=tests/conformance/model \
		--junitxml=build/conformance/junit.xml $(ARGS)

conformance-core: setup ## Run the suite's core, by default on Linux 6.12
	$(OTHER_LINUX) $(PYTHON) -m pytest tests/conformance -m core \
		--ignore=tests/conformance/model \
		--junitxml=build/conformance/junit-core.xml $(ARGS)

test-model: setup ## Test the emulated board against the hardware's description
	$(PYTHON) -m pytest tests/conformance/model $(ARGS)

test-lab: setup ## Test the lab itself, and the suite's path to a real board
	$(PYTHON) -m pytest tests/lab $(ARGS)

initramfs: setup
	@$(PYTHON) -c 'from build import initramfs; initramfs.common_archive()'

PREBUILD += initramfs
TEST_BOARD += test-model test-lab conformance
TEST_LONG += conformance-core
