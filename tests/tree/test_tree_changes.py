# SPDX-License-Identifier: BSD-3-Clause
"""The tree that U-Boot hands on, read from the board's memory."""

import struct

import pytest
from board_trees import (
    ENET,
    FACTORY_UID,
    GRADES,
    IDLE_IMAGE,
    MAC,
    MAC_HIGH,
    MAC_LOW,
    SERIAL,
    UID_HIGH,
    UID_LOW,
    Loader,
    Tree,
    cells,
    compiled,
    extended,
    fuses,
    vendors_tree,
)
from lockdown_probes import peek

from build import linux
from build.debian.kernel import kernel
from build.image.devicetree import cna_dtb
from cna import linux_tree
from cna.fit import Linux
from lab.target import BOOT_TIMEOUT

TREES = {
    "5.10": linux.stock_device_tree,
    "6.1": lambda: kernel("6.1").dtb,
    "6.12": lambda: kernel("6.12").dtb,
    "fragment": cna_dtb,
    "vendor": vendors_tree,
}
# IOMUXC's GPRs, SNVS, the SRC, the GPC, DRAM's controller and monitor, CoreSight.
CLOSED = ("@3034", "@3037", "@3039", "@303a", "@3d4", "@3d8", "@28")
DISABLED = b"disabled\0"
ENET_PATH = f"/soc@0/bus@30800000/{ENET}"
ROOT = "/dts-v1/; / { #address-cells = <2>; #size-cells = <2>; %s };"
MACHINE = 'compatible = "fsl,imx8mq";'
LOGS = """reserved-memory {
    #address-cells = <2>; #size-cells = <2>; ranges;
    ramoops@bfb00000 { compatible = "ramoops"; reg = <0 0xbfb00000 0 0x101000>; };
};"""
SMC_ENET = 'enet { compatible = "fsl,imx8mq-fec-smc"; };'
GIC = 'gic { compatible = "arm,gic-v3"; };'
CORE = 'compatible = "arm,cortex-a53";'


@pytest.fixture
def new_loader(new_board, tmp_path):
    return lambda **arguments: Loader(new_board, tmp_path, **arguments)


@pytest.fixture
def loader(new_loader):
    return new_loader()


def assert_fits_the_lockdown(tree):
    closed = [
        node
        for path, node in tree.nodes.items()
        if "reg" in node and any(part in path.rpartition("/")[2] for part in CLOSED)
        if cells(node["reg"])[0] < 0x4000_0000
    ]
    assert len(closed) >= 5
    for node in closed:
        assert (node["status"], node.get("compatible")) == (DISABLED, None)
    (gic,) = tree.compatible_with("arm,gic-v3")
    assert tree.nodes["/"]["interrupt-parent"] == gic["phandle"]

    cores = tree.compatible_with("arm,cortex-a53")
    assert len(cores) == 4
    for core in cores:
        state = tree.with_phandle(core["cpu-idle-states"])
        assert cells(state["arm,psci-suspend-param"]) == [0]

    enet = tree[ENET]
    assert enet["compatible"] == b"fsl,imx8mq-fec-smc\0"
    assert cells(enet["fsl,num-tx-queues"] + enet["fsl,num-rx-queues"]) == [1, 1]
    assert "dma-coherent" in enet
    gone = {"assigned-clocks", "fsl,magic-packet", "fsl,stop-mode", "nvmem-cells"}
    assert not gone & set(enet)


@pytest.mark.parametrize("name", TREES)
def test_a_tree_is_fitted_to_the_lockdown(loader, name):
    tree = loader.boot(TREES[name](), fuses())
    assert_fits_the_lockdown(tree)
    assert tree.mac == ("" if name == "fragment" else MAC)
    serial = "the maker's own" if name == "vendor" else SERIAL
    assert tree.nodes["/"]["serial-number"] == f"{serial}\0".encode()


@pytest.mark.long
def test_so_is_that_of_every_other_board_with_the_soc(loader):
    boards = sorted(kernel("6.12").dtb.parent.glob("imx8mq-*.dtb"))
    assert len(boards) > 10
    for dtb in boards:
        assert_fits_the_lockdown(loader.boot(dtb))


def test_what_vendors_add_is_dealt_with(loader):
    tree = loader.boot(vendors_tree())
    (gic,) = cells(tree.nodes["/"]["interrupt-parent"])
    (gpio,) = cells(tree["gpio@30200000"]["phandle"])
    assert cells(tree["alarm"]["interrupts-extended"]) == [gpio, 3, 8, gic, 0, 5, 4]
    assert cells(tree["shifted-bus"]["interrupt-parent"]) == [gic]
    assert tree["busfreq"]["status"] == tree["caam-snvs@370000"]["status"] == DISABLED
    assert set(tree["open@3f0000"]) == {"compatible", "reg"}
    assert not {"phy-reset-gpios", "stop-mode"} & set(tree[ENET])
    assert "reset-gpios" not in tree["ethernet-phy@4"]
    assert "regulator-always-on" in tree["regulator-phy"]


@pytest.mark.parametrize("is_closed", [False, True])
def test_caam_goes_only_if_it_is_closed(new_loader, is_closed):
    loader = new_loader(settings={"lockdown.caam": is_closed})
    tree = loader.boot(vendors_tree())
    for name in ("crypto@30900000", "jr@1000", "jr@3000", "caam-sm@100000"):
        assert ("compatible" not in tree[name]) == is_closed, name
        assert not is_closed or tree[name]["status"] == DISABLED
    assert "cna,store" not in tree["/chosen"]


def test_an_address_that_the_monitor_chose_is_left_to_it(new_loader):
    loader = new_loader(settings={"linux.mac": "device"})
    assert loader.boot(linux.stock_device_tree(), fuses()).mac == ""
    assert "fused" not in loader.output


def test_another_bl31_gets_the_tree_as_it_is(new_loader):
    dtb = kernel("6.12").dtb
    before = Tree(dtb.read_bytes()).nodes
    after = new_loader(mode="stock").boot(dtb, fuses()).nodes
    changed = {path for path in after if after[path] != before.get(path)}
    assert changed <= {"/chosen", "/memory@40000000"}
    assert set(after) == set(before)


def test_only_the_public_fuses_are_handed_on(loader):
    words = {word: 0xF05E_0000 | word << 2 for word in range(256)}
    tree = loader.boot(linux.stock_device_tree(), words)
    (ocotp,) = tree.compatible_with("fsl,imx8mq-ocotp")
    address, size = cells(ocotp["reg"])
    assert "read-only" in ocotp
    assert "no-map" in tree[f"cna-fuses@{address:x}"]

    public = {word: words[word] for word in (UID_LOW, UID_HIGH, MAC_LOW, MAC_HIGH)}
    public[UID_LOW] |= FACTORY_UID % (1 << 32)
    public[UID_HIGH] |= FACTORY_UID >> 32
    public[GRADES] = words[GRADES] | 0x200
    expected = bytearray(size)
    for word, value in public.items():
        struct.pack_into("<I", expected, 0x400 + 0x10 * word, value)
    assert peek(loader.board, address, size) == expected


def test_an_unusable_fused_address_leaves_linux_mac(loader):
    for mac, message in {
        "00:00:00:00:00:00": None,
        "01:19:b8:0a:bc:de": "it is not unicast",
        loader.board.trusted.mac: "it is trusted.mac",
    }.items():
        assert loader.boot(kernel("6.12").dtb, fuses(mac)).mac == ""
        if message:
            assert f"not the fused {mac}: {message}" in loader.output
        else:
            assert "fused" not in loader.output


def test_the_trees_own_address_comes_first(loader, tmp_path):
    more = f"&{{{ENET_PATH}}} {{ local-mac-address = [02 00 00 00 00 07]; }};"
    dtb = extended(linux.stock_device_tree(), more, tmp_path / "own.dtb")
    assert loader.boot(dtb, fuses()).mac == "02:00:00:00:00:07"


@pytest.mark.parametrize(
    "settings",
    [{"linux.strict_host": True}, {"trusted.addressing": "shared"}],
    ids=["strict", "shared"],
)
def test_linux_keeps_linux_mac_where_the_monitor_relies_on_it(new_loader, settings):
    loader = new_loader(settings=settings)
    assert loader.boot(kernel("6.12").dtb, fuses()).mac == ""
    assert f"Linux gets linux.mac, not the fused {MAC}" in loader.output


def test_a_tree_that_cannot_work_is_refused_and_the_other_slot_boots(
    loader, tmp_path, monkeypatch
):
    # As in an image that mkimage alone has made.
    monkeypatch.setattr(linux_tree, "check", lambda *_: None)
    gpc = 'gpc { compatible = "fsl,imx8mq-gpc"; phandle = <1>; };'
    bus = "bus { #address-cells = <1>; #size-cells = <1>; ranges;"
    cores = "".join(f"c{n} {{ {CORE} }};" for n in range(3000))
    plus = kernel("6.12").dtb.with_name("imx8mp-evk.dtb")
    for number, (source, reason) in enumerate(
        [
            (None, "is not for an i.MX8MQ"),
            (f'compatible = "fsl,imx8mp"; {SMC_ENET}', "is not for an i.MX8MQ"),
            ("fragment@0 { __overlay__ {}; };", "is an overlay"),
            (MACHINE, "has no GICv3"),
            (
                f"{MACHINE} {GIC} {gpc} cpus {{ c {{ {CORE} }}; }};",
                "routes no interrupt",
            ),
            (f"{MACHINE} {GIC} {LOGS}", "gives a driver a region of secure memory"),
            (f"{MACHINE} {GIC} {bus * 20} {'};' * 20}", "nests its buses"),
            (f"{MACHINE} {GIC} cpus {{ {cores} }};", "needs more changes than"),
        ]
    ):
        dtb = compiled(ROOT % source, tmp_path / f"{number}.dtb") if source else plus
        tree = loader.boot(dtb, spare=linux.stock_device_tree())
        assert f"CNA: the device tree {reason}" in loader.output
        assert tree.compatible_with("boundary,imx8mq-nitrogen8m")


def test_with_updates_the_status_has_the_reason(new_board, tmp_path):
    (tmp_path / "Image").write_bytes(IDLE_IMAGE)
    dtb = compiled(ROOT % f"{MACHINE} {GIC} {LOGS}", tmp_path / "logs.dtb")
    system = Linux(tmp_path / "Image", dtb, None, "")
    board = new_board(system=system, service="agent", updates=True, cores=1, wait=False)
    board.console.expect("CNA: holding", BOOT_TIMEOUT)
    reason = board.agent.wait()["update"]["last_result"]["reason"]
    assert "its fdt gives a driver a region of secure memory" in reason
