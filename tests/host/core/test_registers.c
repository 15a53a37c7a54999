/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* T-MMIO: the register policy, and Linux's virtual MAC. */

#include "system.h"

struct range {
	uint32_t first;
	uint32_t last;
};

static const struct range passed[] = {
	{ MIBC, MIBC }, { TXIC0, TXIC0 }, { RXIC0, RXIC0 },
	{ GAUR, GALR }, { ATCR, ATSTMP }, { TGSR, TCCR3 },
};

static const struct range shadowed[] = {
	{ EIMR, EIMR }, { RDAR0, TDAR0 }, { ECR, ECR },	    { MSCR, MSCR },
	{ RCR, RCR },	{ TCR, TCR },	  { PALR, TXIC2 },  { RXIC1, RXIC2 },
	{ IAUR, IALR }, { TFWR, TFWR },	  { RDSR1, MRBR2 }, { RDSR0, MRBR0 },
	{ RSFL, RAFL }, { FTRL, FTRL },	  { TACC, RCMR2 },  { DMA1CFG, QOS },
};

static bool is_in(uint32_t offset, const struct range *ranges, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (offset >= ranges[i].first && offset <= ranges[i].last) {
			return offset % 4 == 0;
		}
	}
	return false;
}

static bool is_passed(uint32_t offset)
{
	return is_in(offset, passed, ARRAY_SIZE(passed));
}

static bool is_shadowed(uint32_t offset)
{
	return is_in(offset, shadowed, ARRAY_SIZE(shadowed)) &&
	       !is_passed(offset);
}

static bool is_statistic(uint32_t offset)
{
	return is_in(offset, &(struct range){ MIB_FIRST, MIB_LAST }, 1);
}

static void assert_both_worlds_work(void)
{
	driver_start();
	arrive_for_linux(1);
	arrive_for_service(1);
	service.to_send++;
	queue_linux_frames(1, 1514);
	assert_int_equal(driver_flush(&eth0), CNA_OK);
	settle();
	assert_int_equal(counter(CNA_COUNT_RX_UNREAD), 0);
	assert_int_equal(nic.garbled, 0);
}

TEST(every_unlisted_offset_is_denied)
{
	const uint64_t far[] = { 0x1000, 0x10000 + EIMR, (1ULL << 32) + EIMR,
				 UINT64_MAX - 3 };

	for (uint32_t offset = 0; offset < REGISTERS_END; offset++) {
		const struct cna_smc_args args = { .x1 = offset,
						   .x2 = UINT32_MAX };

		if (offset == EIR || offset == MMFR || is_passed(offset) ||
		    is_shadowed(offset)) {
			continue;
		}
		assert_refused(CNA_E_DENIED, CNA_SMC_REG_WRITE, args);
		if (!is_statistic(offset)) {
			assert_refused(CNA_E_DENIED, CNA_SMC_REG_READ, args);
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(far); i++) {
		const struct cna_smc_args args = { .x1 = far[i] };

		assert_refused(CNA_E_DENIED, CNA_SMC_REG_READ, args);
		assert_refused(CNA_E_DENIED, CNA_SMC_REG_WRITE, args);
	}
}

TEST(a_value_over_32_bits_is_refused)
{
	assert_refused(CNA_E_INVALID, CNA_SMC_REG_WRITE,
		       (struct cna_smc_args){ .x1 = GAUR, .x2 = 1ULL << 32 });
}

TEST(statistics_can_be_read)
{
	for (uint32_t offset = MIB_FIRST; offset <= MIB_LAST; offset += 4) {
		NIC_REGISTER(offset) = ~offset;
		assert_int_equal(reg_read(offset), ~offset);
	}
}

TEST(harmless_registers_reach_the_nic)
{
	for (uint32_t offset = 0; offset < REGISTERS_END; offset += 4) {
		uint32_t mask = offset == MIBC ? 0xa0000000 : UINT32_MAX;

		for (unsigned int bit = 0; is_passed(offset) && bit < 32;
		     bit++) {
			reg_write(offset, 1U << bit);
			assert_int_equal(NIC_REGISTER(offset),
					 (1U << bit) & mask);
			NIC_REGISTER(offset) = bit;
			assert_int_equal(reg_read(offset), bit);
		}
	}
}

static void write_and_compare(uint32_t offset, uint32_t value)
{
	struct nic before = nic;

	reg_write(offset, value);
	assert_int_equal(reg_read(offset), value);
	if (offset == EIMR || offset == ECR) {
		before.registers[EIMR / 4] = NIC_REGISTER(EIMR);
	} else if (offset == RCR) {
		before.registers[RCR / 4] &= ~RCR_PROM;
		before.registers[RCR / 4] |= value & RCR_PROM;
	} else if (offset == PALR || offset == PAUR) {
		before.registers[IAUR / 4] = NIC_REGISTER(IAUR);
		before.registers[IALR / 4] = NIC_REGISTER(IALR);
	}
	assert_memory_equal(before.registers, nic.registers,
			    sizeof(nic.registers));
	assert_int_equal(before.starts, nic.starts);
}

TEST(no_bit_of_a_shadowed_register_reaches_the_nic)
{
	for (uint32_t offset = 0; offset < REGISTERS_END; offset += 4) {
		for (unsigned int bit = 0; is_shadowed(offset) && bit < 32;
		     bit++) {
			write_and_compare(offset, 1U << bit);
			write_and_compare(offset, ~(1U << bit));
		}
	}
	reg_write(PALR, 0x02434e41);
	reg_write(PAUR, 0x00010000);
	assert_both_worlds_work();
}

TEST(linux_cannot_read_secure_addresses)
{
	const uint32_t bases[] = { RDSR0, RDSR1, RDSR2, TDSR0, TDSR1, TDSR2 };

	for (size_t i = 0; i < ARRAY_SIZE(bases); i++) {
		assert_int_equal(reg_read(bases[i]), 0);
	}
}

TEST(linux_finds_its_own_mac_address)
{
	assert_int_equal(reg_read(PALR), 0x02434e41);
	assert_int_equal(reg_read(PAUR), 0x00010000);
}

TEST(a_new_mac_address_moves_only_linux)
{
	struct party moved = LINUX;

	for (uint32_t i = 0; i < 128; i++) {
		moved.mac[1] = (uint8_t)(i * 37);
		moved.mac[5] = (uint8_t)(i + 3);
		reg_write(PALR, 0x02004e41 | (uint32_t)moved.mac[1] << 16);
		reg_write(PAUR, (uint32_t)moved.mac[5] << 16);
		assert_true(arrive(frame_udp(&PEER, &moved, 60), FOR_LINUX));
		arrive_for_service(1);
	}
	settle();
}

TEST(other_stations_frames_need_promiscuous_mode)
{
	assert_false(arrive(frame_udp(&LINUX, &PEER, 60), FOR_LINUX));
	reg_write(RCR, RCR_PROM);
	assert_true(arrive(frame_udp(&LINUX, &PEER, 60), FOR_LINUX));
	arrive_for_service(1);
	settle();
	assert_int_equal(eth0.received, 1);
}

TEST(multicast_follows_linuxs_hash_table)
{
	const struct party group = { { 1, 0, 0x5e, 0, 0, 251 },
				     5353,
				     0xe00000fb };

	assert_false(arrive(frame_udp(&PEER, &group, 60), FOR_LINUX));
	reg_write(GAUR, UINT32_MAX);
	reg_write(GALR, UINT32_MAX);
	assert_true(arrive(frame_udp(&PEER, &group, 60), FOR_LINUX));
	settle();
}

TEST(a_graceful_stop_completes_but_stops_nothing)
{
	reg_write(TCR, TCR_FDEN);
	assert_int_equal(reg_read(EIR), 0);
	reg_write(TCR, TCR_GTS);
	assert_int_equal(reg_read(EIR), EIR_GRA);
	service.to_send = 1;
	settle();
	assert_int_equal(nic.tx[TRUSTED_RING].frames, 1);
}

TEST(stop_and_reset_are_virtual)
{
	const uint32_t controls[] = { 0, 1, ECR_ETHEREN, 0x10, 0x0e };

	service.answers = true;
	for (size_t i = 0; i < ARRAY_SIZE(controls); i++) {
		reg_write(ECR, controls[i]);
		assert_int_equal(driver_receive(&eth0, 1), CNA_E_STOPPED);
		arrive_for_service(1);
		board_run(SLOWEST_US);
		assert_int_equal(nic.tx[TRUSTED_RING].frames, i + 1);
	}
	assert_int_equal(nic.starts, 1);
	assert_both_worlds_work();
}

TEST(a_stopped_linux_gets_no_interrupts)
{
	driver_stop();
	arrive_for_linux(1);
	assert_false(board_irq());
}

TEST(linux_sees_only_its_own_events)
{
	NIC_REGISTER(EIR) = UINT32_MAX;
	assert_int_equal(reg_read(EIR), EIR_TXF | EIR_RXF);
	reg_write(EIR, ~EIR_RXF);
	assert_int_equal(NIC_REGISTER(EIR), ~EIR_TXF);
}

TEST(a_masked_wake_up_waits_for_the_unmask)
{
	reg_write(EIMR, 0);
	driver_queue(&eth0, frame_udp(&TRUSTED, &PEER, 60), 1, true);
	assert_int_equal(driver_flush(&eth0), CNA_OK);
	assert_false(board_irq());
	reg_write(EIMR, EIR_TXF);
	assert_true(board_irq());
	assert_int_equal(reg_read(EIR), EIR_TXF);
	reg_write(EIR, EIR_TXF);
	assert_int_equal(reg_read(EIR), 0);
}
