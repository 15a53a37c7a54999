/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* PSCI, less every state in which no core would take the tick. */

#include <arch_helpers.h>
#include <common/bl_common.h>
#include <common/debug.h>
#include <drivers/delay_timer.h>
#include <lib/psci/psci.h>
#include <lib/spinlock.h>
#include <plat/common/platform.h>

#include <cna/manifest.h>
#include <cna/port.h>
#include <imx8m_psci.h>
#include <mx8_private.h>
#include <plat_imx8.h>
#include <platform_def.h>

static spinlock_t cores_lock;
static unsigned int cores_on = 1U;

static void core_on_finish(const psci_power_state_t *target_state)
{
	imx_pwr_domain_on_finish(target_state);
	mx8_tick_start_core();

	spin_lock(&cores_lock);
	cores_on++;
	spin_unlock(&cores_lock);
}

static int32_t may_go_off(u_register_t unused)
{
	int32_t result = PSCI_E_DENIED;

	spin_lock(&cores_lock);
	/* guard: last-core */
	if (cores_on > 1U) {
		cores_on--;
		result = PSCI_E_SUCCESS;
	}
	spin_unlock(&cores_lock);
	return result;
}

static void core_off(const psci_power_state_t *target_state)
{
	mx8_tick_stop_core();
	imx_pwr_domain_off(target_state);
	/* As upstream's imx8mq_psci.c, which does not know why it is needed. */
	udelay(50);
}

/* A powered-down core loses its timer, so standby is the one idle state. */
static int validate_power_state(unsigned int power_state,
				psci_power_state_t *req_state)
{
	/* guard: standby-only */
	if (power_state != 0U) {
		return PSCI_E_INVALID_PARAMS;
	}
	CORE_PWR_STATE(req_state) = PLAT_MAX_RET_STATE;
	return PSCI_E_SUCCESS;
}

/* Every interrupt is an FIQ at EL3, and SCR_EL3.FIQ is always set. */
static void core_standby(plat_local_state_t cpu_state)
{
	dsb();
	wfi();
}

/* PSCI offers CPU_SUSPEND only with these hooks. Standby does not use them. */
static void never_suspends(const psci_power_state_t *target_state)
{
	panic();
}

static void __dead2 system_reset(void)
{
	mx8_reset_board(CNA_CAUSE_LINUX);
}

static void __dead2 system_off(void)
{
	/* guard: power-kept */
	if (cna_manifest_number("lockdown.power") != 0U) {
		cna_note_linux_off();
		mx8_tick_without_linux();
	}
	/* SNVS stays powered. This also opens its gate. */
	cna_port_lock();
	mx8_keep_cause(CNA_CAUSE_POWER_ON);
	cna_port_unlock();
	imx_system_off();
}

static const plat_psci_ops_t mx8_psci_ops = {
	.pwr_domain_on = imx_pwr_domain_on,
	.pwr_domain_on_finish = core_on_finish,
	.pwr_domain_off = core_off,
	.pwr_domain_pwr_down_wfi = imx_pwr_domain_pwr_down_wfi,
	.validate_ns_entrypoint = imx_validate_ns_entrypoint,
	.validate_power_state = validate_power_state,
	.cpu_standby = core_standby,
	.pwr_domain_suspend = never_suspends,
	.pwr_domain_suspend_finish = never_suspends,
	.system_reset = system_reset,
	.system_off = system_off,
};

/* A dispatcher's hook is the one way to refuse CPU_OFF that every tree has. */
static const spd_pm_ops_t keep_last_core = { .svc_off = may_go_off };

int plat_setup_psci_ops(uintptr_t sec_entrypoint,
			const plat_psci_ops_t **psci_ops)
{
	psci_register_spd_pm_hook(&keep_last_core);
	imx_mailbox_init(sec_entrypoint);
	/* A starting core reads the mailbox with its caches off. */
	flush_dcache_range(BL31_START, BL31_END - BL31_START);
	*psci_ops = &mx8_psci_ops;
	return 0;
}
