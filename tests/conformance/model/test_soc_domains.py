# SPDX-License-Identifier: BSD-3-Clause
"""The GPC's power domains, and the blocks that answer only when they may."""

import pytest
from soc_map import GPC, GPR, SRC
from soc_wiring import gate

MAPPING, UP, DOWN, HANDSHAKE = GPC + 0xEC, GPC + 0xF8, GPC + 0x104, GPC + 0x1FC
DSI, PCIE1, GPU, VPU, PCIE2 = (1 << bit for bit in (0, 1, 7, 8, 13))
GPU_BRIDGE, VPU_BRIDGE, GPU_GATE = 1 << 6, 1 << 5, gate(87)
GPU_MODEL, G1, VPU_CONTROL = 0x3800_0020, 0x3830_0000, 0x3832_0000
DSI_HOST, PCIE_ID, PCIE_LINK = 0x30A0_0000, 0x3380_0000, 0x3380_072C

GPU_STEPS = [(GPU_GATE, 3), (MAPPING, 0xFFFD), (UP, GPU), (HANDSHAKE, GPU_BRIDGE)]
LINK_STEPS = [(GPR + 0x30, 0x4000), (GPR + 0x38, 1 << 9), (SRC + 0x2C, 1 << 6)]


def without(steps, left_out):
    return [step for step in steps if step != left_out]


@pytest.mark.parametrize("left_out", [None, *GPU_STEPS])
def test_gpu_needs_each_step_of_its_power_up(soc, left_out):
    soc.write_all([(GPU_GATE, 0), (MAPPING, 0)])
    soc.write_all([*without(GPU_STEPS, left_out), (GPU_GATE, 3)])
    assert soc.readl(GPU_MODEL) == (0 if left_out else 0x7000)


def test_a_domain_goes_off_only_if_it_is_switchable(soc):
    soc.write_all([*GPU_STEPS, (DOWN, GPU)])
    assert soc.readl(GPU_MODEL) == 0x7000
    assert soc.readl(HANDSHAKE) == GPU_BRIDGE | 1 << 26
    soc.write_all([(GPC + 0xDC0, 1), (DOWN, GPU)])
    assert soc.readl(GPU_MODEL) == 0


def test_a_decoder_needs_its_control_block(soc):
    soc.write_all([(MAPPING, 0xFFFD), (UP, VPU), (HANDSHAKE, VPU_BRIDGE)])
    assert soc.access("cpu-secure", G1) == ""
    soc.write_all([(VPU_CONTROL, 2), (VPU_CONTROL + 4, 2)])
    assert soc.access("cpu-secure", G1) == "rw"


def test_dsi_starts_in_reset(soc):
    soc.write_all([(MAPPING, 0xFFFD), (UP, DSI)])
    assert soc.access("cpu-secure", DSI_HOST) == ""
    soc.writel(SRC + 0x28, 1 << 5)
    assert soc.access("cpu-secure", DSI_HOST) == "rw"


def test_pcie_needs_both_domains_and_its_phy(soc):
    soc.write_all([(MAPPING, 0xFFFD), (UP, PCIE1)])
    assert soc.readl(PCIE_ID) == 0
    soc.writel(UP, PCIE2)
    assert soc.readl(PCIE_ID) == 0xABCD_16C3
    soc.writel(SRC + 0x2C, 0b110)
    assert soc.readl(PCIE_ID) == 0


@pytest.mark.parametrize("left_out", [None, *LINK_STEPS])
def test_a_link_needs_a_root_port_a_clock_and_training(soc, left_out):
    soc.write_all([(MAPPING, 0xFFFD), (UP, PCIE1 | PCIE2)])
    soc.write_all(without(LINK_STEPS, left_out))
    assert soc.readl(PCIE_LINK) == (0 if left_out else 1 << 4)
