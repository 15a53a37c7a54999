# SPDX-License-Identifier: BSD-3-Clause

SUMMARY = "Linux's courier for CNA's store"
DESCRIPTION = "cna-store carries the agent's sealed writes to the eMMC's RPMB."
SECTION = "base"
LICENSE = "GPL-2.0-or-later"
LIC_FILES_CHKSUM = "file://../../LICENSES/GPL-2.0.txt;md5=b234ee4d69f5fce4486a80fdaf4a4263"

# nooelint: oelint.vars.bbvars.FILESPATH
FILESPATH .= ":${CNA_ROOT}"

SRC_URI = "\
    file://LICENSES/GPL-2.0.txt;subdir=cna \
    file://linux/store;subdir=cna \
    file://services/include;subdir=cna \
"

S = "${WORKDIR}/cna/linux/store"

inherit systemd

SYSTEMD_SERVICE:${PN} = "cna-store.service"

# A program that was built in the checkout may be for another machine.
do_compile() {
    oe_runmake --always-make
}

do_install() {
    install -D -t ${D}${sbindir} cna-store
    install -D -m 0644 -t ${D}${systemd_system_unitdir} cna-store.service
}

RRECOMMENDS:${PN} += "kernel-module-cna"

COMPATIBLE_HOST = "aarch64.*-linux"
