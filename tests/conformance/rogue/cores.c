// SPDX-License-Identifier: GPL-2.0-only
/* Work on chosen cores. */

#include <asm/arch_gicv3.h>
#include <asm/daifflags.h>
#include <linux/kthread.h>
#include <linux/percpu.h>
#include <linux/stop_machine.h>

#include "rogue.h"

struct loop {
	struct task_struct *thread;
	struct rogue_body body;
	u64 rounds;
	struct completion first_round;
};

static DEFINE_PER_CPU(struct loop, loops);

int rogue_run_body(const struct rogue_body *body)
{
	unsigned int i;
	int err = 0;

	for (i = 0; i < body->count && !err; i++) {
		err = body->steps[i].verb(body->steps[i].arg, NULL);
		cond_resched();
	}
	return err;
}

static int run_loop(void *data)
{
	struct loop *loop = data;
	int err = 0;

	while (!kthread_should_stop()) {
		err = rogue_run_body(&loop->body) ?: err;
		if (!loop->rounds++)
			complete(&loop->first_round);
	}
	return err;
}

/* Returns once the loop is under way. */
int rogue_repeat(u64 cpu, const struct rogue_body *body)
{
	struct task_struct *thread;
	struct loop *loop;

	if (cpu >= nr_cpu_ids || !cpu_online(cpu))
		return -ENODEV;

	loop = &per_cpu(loops, cpu);
	if (loop->thread)
		return -EBUSY;

	thread = kthread_create(run_loop, loop, "rogue/%llu", cpu);
	if (IS_ERR(thread))
		return (int)PTR_ERR(thread);

	*loop = (struct loop){ .thread = thread, .body = *body };
	init_completion(&loop->first_round);
	kthread_bind(thread, cpu);
	/* The shell must get its turn, to stop the loop. */
	set_user_nice(thread, MAX_NICE);
	wake_up_process(thread);

	return wait_for_completion_interruptible(&loop->first_round);
}

/* stop: ends every loop, and prints how many rounds each has made. */
int rogue_stop(const u64 *arg, struct rogue_output *out)
{
	unsigned int cpu;
	int err = 0;

	for_each_possible_cpu(cpu) {
		struct loop *loop = &per_cpu(loops, cpu);

		if (!loop->thread)
			continue;

		err = kthread_stop(loop->thread) ?: err;
		loop->thread = NULL;
		rogue_print(out, "%llx ", loop->rounds);
	}
	return err;
}

static bool leave_gic_open;

static int hang_core(void *running)
{
	/* Every mask that the normal world has. */
	local_daif_mask();
	if (!leave_gic_open) {
		gic_write_pmr(0);
		gic_write_grpen1(0);
	}

	if (atomic_dec_and_test(running))
		pr_emerg("rogue: every core hangs\n");
	for (;;)
		cpu_relax();
	return 0;
}

/* hang OPEN: never returns. With OPEN, the GIC still signals interrupts. */
int rogue_hang(const u64 *arg, struct rogue_output *out)
{
	atomic_t running = ATOMIC_INIT(num_online_cpus());

	leave_gic_open = arg[0];
	return stop_machine(hang_core, &running, cpu_online_mask);
}
