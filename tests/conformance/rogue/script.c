// SPDX-License-Identifier: GPL-2.0-only
/*
 * A driver that misbehaves to order, for CNA's conformance suite. Never ship
 * it.
 *
 * Write a script to /sys/kernel/debug/rogue, then read the file to run it. A
 * script is commands with semicolons between them. Each command prints one
 * line, and all numbers are hexadecimal. Besides the verbs in the table there
 * are
 *
 *   poke OFFSET BYTES     write to the arena
 *   repeat CPU            loop over the rest of the script there, until "stop"
 *
 * rogue_driver.py is the other half, and is always used with the same checkout.
 */

#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "rogue.h"

/* The output must fit at once, or seq_file would run the script again. */
#define OUTPUT_SIZE (64 * 1024)

static const struct {
	const char *name;
	rogue_verb *verb;
} verbs[] = {
	{ "smc", rogue_smc },	  { "counters", rogue_counters },
	{ "fill", rogue_fill },	  { "arena", rogue_arena },
	{ "zero", rogue_zero },	  { "store", rogue_store },
	{ "peek", rogue_peek },	  { "send", rogue_send },
	{ "split", rogue_split }, { "receive", rogue_receive },
	{ "stop", rogue_stop },	  { "hang", rogue_hang },
};

static struct dentry *control_file;
static char *pending_script;

static int parse_number(char **words, u64 *number)
{
	const char *word = strsep(words, " ");

	return word ? kstrtou64(word, 16, number) : -EINVAL;
}

/* Arguments that are left out are 0. */
static int parse_step(char *words, struct rogue_step *step)
{
	const char *name = strsep(&words, " ");
	unsigned int i;

	*step = (struct rogue_step){};
	for (i = 0; i < ARRAY_SIZE(verbs); i++)
		if (!strcmp(name, verbs[i].name))
			step->verb = verbs[i].verb;

	for (i = 0; i < ROGUE_ARGS && words; i++)
		if (parse_number(&words, &step->arg[i]))
			return -EINVAL;

	return step->verb && !words ? 0 : -EINVAL;
}

static int run_repeat(char *words, char **script)
{
	struct rogue_step steps[ROGUE_STEPS];
	unsigned int count = 0;
	u64 cpu;

	if (parse_number(&words, &cpu))
		return -EINVAL;

	while (*script && count < ROGUE_STEPS)
		if (parse_step(strsep(script, ";"), &steps[count++]))
			return -EINVAL;

	return count && !*script ? rogue_repeat(cpu, steps, count) : -EINVAL;
}

static int run_poke(char *words)
{
	u64 offset;

	if (parse_number(&words, &offset) || !words)
		return -EINVAL;

	return rogue_poke(offset, words);
}

static int run_next_command(char **script, struct seq_file *out)
{
	char *command = strsep(script, ";");
	struct rogue_step step;

	if (str_has_prefix(command, "repeat "))
		return run_repeat(command + strlen("repeat "), script);
	if (str_has_prefix(command, "poke "))
		return run_poke(command + strlen("poke "));

	return parse_step(command, &step) ?: step.verb(step.arg, out);
}

static int control_show(struct seq_file *out, void *unused)
{
	char *whole = xchg(&pending_script, NULL);
	char *script = whole ? strim(whole) : NULL;
	int err = 0;

	while (script && !err) {
		err = run_next_command(&script, out);
		seq_putc(out, '\n');
	}
	kfree(whole);

	return seq_has_overflowed(out) ? -EFBIG : err;
}

static int control_open(struct inode *inode, struct file *file)
{
	return single_open_size(file, control_show, NULL, OUTPUT_SIZE);
}

static ssize_t control_write(struct file *file, const char __user *text,
			     size_t size, loff_t *position)
{
	char *script = memdup_user_nul(text, size);

	if (IS_ERR(script))
		return PTR_ERR(script);

	kfree(xchg(&pending_script, script));
	return (ssize_t)size;
}

static const struct file_operations control_fops = {
	.owner = THIS_MODULE,
	.open = control_open,
	.read = seq_read,
	.write = control_write,
	.release = single_release,
};

static int __init rogue_init(void)
{
	int err = rogue_memory_init();

	if (err)
		return err;

	control_file = debugfs_create_file_unsafe("rogue", 0600, NULL, NULL,
						  &control_fops);
	return 0;
}
module_init(rogue_init);

static void __exit rogue_exit(void)
{
	debugfs_remove(control_file);
	rogue_stop(NULL, NULL);
	rogue_memory_exit();
	kfree(pending_script);
}
module_exit(rogue_exit);

MODULE_DESCRIPTION("A misbehaving driver, for CNA's conformance suite");
MODULE_LICENSE("GPL v2");
