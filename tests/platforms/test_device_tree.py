# SPDX-License-Identifier: BSD-3-Clause
"""The real EVK's device tree, which nothing here can boot."""

from pathlib import PurePosixPath

from build.image.devicetree import FOLDER, cna_dtb
from cna import fdt

# OCOTP, SNVS, SRC, GPC and CAAM; the DDR controller and its performance monitor.
CLOSED = ("30350000", "30370000", "30390000", "303a0000", "30900000")
CLOSED += ("3d400000", "3d800000")


def test_nothing_enabled_is_closed_or_needs_what_is(monkeypatch):
    monkeypatch.setenv("CNA_LINUX", "6.12")
    monkeypatch.delenv("CNA_LINUX_SRC", raising=False)
    nodes = fdt.properties(cna_dtb(FOLDER / "imx8mp-evk-cna.dts").read_bytes())

    def is_enabled(path):
        family = [path, *map(str, PurePosixPath(path).parents)]
        return all(nodes[name].get("status") != b"disabled\0" for name in family)

    enabled = {path: node for path, node in nodes.items() if is_enabled(path)}
    assert [path for path in enabled if path.endswith(CLOSED)] == []
    providers = {node.get("phandle") for node in enabled.values()}
    assert [
        (path, need)
        for path, node in enabled.items()
        for need in ("power-domains", "resets", "nvmem-cells", "interrupt-parent")
        if need in node and node[need][:4] not in providers
    ] == []
    enet = enabled["/soc@0/bus@30800000/ethernet@30be0000"]
    assert enet["compatible"] == b"fsl,imx8mq-fec-smc\0"
