# SPDX-License-Identifier: BSD-3-Clause
"""The guards of G1 to G6, each with the conformance test that misses it."""

from control import Control

MMIO = "services/t-mmio/t_mmio.c"
RX = "services/t-rx/t_rx.c"
TX = "services/t-tx/t_tx.c"


def case(file, name):
    return f"tests/conformance/test_{file}.py::test_{name}"


CONTROLS = [
    Control(
        name="wire-g1-window",
        file=TX,
        old="if (is_idle(cna, T_TX_TRUSTED)) {",
        new="if (true) {",
        test=case(
            "g1_transmit", "linux_stalls_within_the_bound_when_ring_2_is_starved"
        ),
    ),
    Control(
        name="wire-g1-wake",
        file=TX,
        old="if (cna->tx.linux_waits && linux_has_room(cna)) {",
        new="if (false && linux_has_room(cna)) {",
        test=case(
            "g1_transmit", "real_driver_stalls_with_ring_2_and_resumes_unprompted"
        ),
    ),
    Control(
        name="wire-pinned-registers",
        file=MMIO,
        old="if (rule->policy == PASS) {",
        new="if (rule->policy == PINNED) {"
        "cna_port_reg_write((uint32_t)offset, (uint32_t)value); }"
        "if (rule->policy == PASS) {",
        test=case("registers", "every_bit_of_every_register"),
    ),
    Control(
        name="wire-g2-hidden",
        file=RX,
        old="return verdict != T_RX_TRUSTED;",
        new="return true;",
        test=case("g2_receive", "promiscuous_linux_never_sees_a_trusted_frame"),
    ),
    Control(
        name="wire-g2-full-queue",
        file=RX,
        old="if (t_queue_is_full(&cna->rx.trusted) ||",
        new="if (false ||",
        test=case("g2_receive", "full_queue_withholds_linuxs_frames_then_wakes_it"),
    ),
    Control(
        name="wire-g2-wake",
        file=RX,
        old="if (cna->rx.linux_waits && !t_queue_is_full(&cna->rx.trusted)) {",
        new="if (false && !t_queue_is_full(&cna->rx.trusted)) {",
        test=case("g2_receive", "full_queue_withholds_linuxs_frames_then_wakes_it"),
    ),
    Control(
        name="wire-g3-run-by-count",
        file="services/t-timer/t_timer.c",
        old="cna->timer.linux_frames > CNA_FRAMES_PER_RUN - CNA_BATCH;",
        new="false;",
        test=case("g3_cpu", "service_runs_without_a_timer_while_linux_transmits"),
    ),
    Control(
        name="wire-g3-count-received",
        file=RX,
        old="cna->timer.linux_frames++;",
        new="",
        test=case("g3_cpu", "service_runs_without_a_timer_while_linux_receives"),
    ),
    Control(
        name="wire-g4-arp",
        file="services/t-tx/t_tx_filter.c",
        old="if (headers.type == ETH_TYPE_ARP) {",
        new="if (false) {",
        test=case(
            "g4_identity", "trusted_identity_is_dropped_however_wrapped_and_split[ARP]"
        ),
    ),
    Control(
        name="wire-g4-completion",
        file=TX,
        old="that it never saw. */\n\t\tt_mmio_raise(cna, ENET_EIR_TXF);",
        new="that it never saw. */",
        test=case("g4_identity", "filtered_frames_complete_in_the_real_driver"),
    ),
    Control(
        name="wire-g5-range-end",
        file="services/common/cna_linux.c",
        old="(address - base > ram - size)",
        new="(address - base >= ram)",
        test=case("g5_memory", "transmit_buffer_outside_linuxs_ram_is_refused"),
    ),
    Control(
        name="wire-g6-phy",
        file="services/t-mmio/t_link.c",
        old="value & ~BMCR_CUTS_LINK",
        new="value",
        test=case("g6_survival", "linux_asks_the_phy_to_power_down"),
    ),
    Control(
        name="wire-g6-phy-vendor",
        file="services/t-mmio/t_link.c",
        old="((allowed >> reg) & 1U) != 0U",
        new="(((allowed >> reg) & 1U) != 0U) || (reg != MII_BMCR)",
        test=case("g6_survival", "linux_cannot_mute_the_link_through_vendor_registers"),
    ),
    Control(
        name="wire-g6-receive-alone",
        file="services/t-timer/t_timer.c",
        old="t_rx_poll(cna);\n\t\tt_link_follow",
        new="if (cna->rx.linux_read_us == 0U) { t_rx_poll(cna); }\n\t\tt_link_follow",
        test=case("g6_survival", "linux_has_panicked"),
    ),
]
