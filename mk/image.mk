# SPDX-License-Identifier: BSD-3-Clause
# The boot image. docs/guide/flashing.md explains the variables.

IMAGE_VARIABLES := VENDOR RANKS HAB HAB_KEYS KERNEL DTB INITRAMFS ROOTFS BOOTARGS \
	EMMC_MIB FIT KEY SECURITY_VERSION FIRMWARE_VERSION FIRMWARE_SECURITY_VERSION

# Only the command line counts: shells set VENDOR, for one. Values travel in
# the environment, so that the shell never parses them.
define image_variable
unexport $(1)
export CNA_IMAGE_$(1) := $$(if $$(filter command,$$(origin $(1))),$$(value $(1)))
endef
$(foreach name,$(IMAGE_VARIABLES) FIRMWARE_KEY REVOKE SERVICE,$\
	$(eval $(call image_variable,$(name))))

image_option = $${CNA_IMAGE_$(1):+"--$(2)=$$CNA_IMAGE_$(1)"}
# `make lab` takes these too.
linux_options = \
	$(call image_option,KERNEL,kernel) \
	$(call image_option,DTB,dtb) \
	$(call image_option,INITRAMFS,initramfs) \
	$(call image_option,ROOTFS,rootfs) \
	$(call image_option,BOOTARGS,bootargs) \
	$(call image_option,FIT,fit) \
	$(call image_option,KEY,key) \
	$(call image_option,SECURITY_VERSION,security-version)
version_options = \
	$(call image_option,FIRMWARE_VERSION,firmware-version) \
	$(call image_option,FIRMWARE_SECURITY_VERSION,firmware-security-version)

.PHONY: image firmware-image u-boot sources-u-boot test-image

image: setup ## Write flash.bin and an eMMC image for a real board
	@$(PYTHON) -m build.image --config="$$CNA_CONFIG" --service="$$CNA_SERVICE" \
		$(call image_option,VENDOR,vendor) \
		$(call image_option,RANKS,ranks) \
		$(call image_option,HAB,hab) \
		$(call image_option,HAB_KEYS,hab-keys) \
		$(linux_options) \
		$(call image_option,EMMC_MIB,emmc-mib) \
		$(version_options) \
		$(output_option)

firmware-image: setup ## Build and sign firmware.img [CONFIG= FIRMWARE_KEY= FIRMWARE_SECURITY_VERSION=]
	@$(PYTHON) -m build.image.update --config="$$CNA_CONFIG" \
		$(call image_option,SERVICE,service) \
		$(call image_option,FIRMWARE_KEY,firmware-key) \
		$(call image_option,REVOKE,revoke) \
		$(version_options) \
		$(output_option)

u-boot: setup ## Build U-Boot proper into the cache
	@$(PYTHON) -m build u-boot

sources-u-boot: setup ## Unpack what `make -C boot` builds on [OUTPUT=folder]
	@$(PYTHON) -m build sources --u-boot $(output_option)

PREBUILD += u-boot

test-image: setup ## Check the board's images, with placeholders for NXP's files
	@$(PYTHON) -m pytest tests/image

TEST_CHECKS += test-image
