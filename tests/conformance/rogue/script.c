// SPDX-License-Identifier: GPL-2.0-only
/*
 * A driver that misbehaves to order, for CNA's conformance suite alone.
 *
 * Write a script to /dev/rogue to run it. A script is commands with semicolons
 * between them. Each command's output ends with a semicolon too, and the whole
 * with "=" and an errno. All other numbers are hexadecimal. Besides the verbs
 * in the table there are
 *
 *   poke OFFSET BYTES     write to the arena
 *   times COUNT           run the rest of the script that often, in silence
 *   repeat CPU            loop over the rest of the script there, until "stop"
 *
 * rogue_driver.py is the other half, and is always used with the same checkout.
 */

#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "rogue.h"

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

/* Parses a loop's number, and the rest of the script as its body. */
static int parse_loop(char *words, char **script, u64 *number,
		      struct rogue_body *body)
{
	if (parse_number(&words, number))
		return -EINVAL;

	for (body->count = 0; *script && body->count < ROGUE_STEPS;
	     body->count++)
		if (parse_step(strsep(script, ";"), &body->steps[body->count]))
			return -EINVAL;

	return body->count && !*script ? 0 : -EINVAL;
}

static int run_times(char *words, char **script)
{
	struct rogue_body body;
	u64 count;
	int err = parse_loop(words, script, &count, &body);

	while (!err && count--)
		err = rogue_run_body(&body);
	return err;
}

static int run_repeat(char *words, char **script)
{
	struct rogue_body body;
	u64 cpu;

	return parse_loop(words, script, &cpu, &body)
		       ?: rogue_repeat(cpu, &body);
}

static int run_poke(char *words)
{
	u64 offset;

	if (parse_number(&words, &offset) || !words)
		return -EINVAL;

	return rogue_poke(offset, words);
}

static int run_next_command(char **script, struct rogue_output *out)
{
	char *command = strsep(script, ";");
	struct rogue_step step;

	if (str_has_prefix(command, "times "))
		return run_times(command + strlen("times "), script);
	if (str_has_prefix(command, "repeat "))
		return run_repeat(command + strlen("repeat "), script);
	if (str_has_prefix(command, "poke "))
		return run_poke(command + strlen("poke "));

	return parse_step(command, &step) ?: step.verb(step.arg, out);
}

static ssize_t rogue_write(struct file *file, const char __user *text,
			   size_t size, loff_t *position)
{
	char *whole = memdup_user_nul(text, size);
	struct rogue_output out = {};
	char *script;
	int err = 0;

	if (IS_ERR(whole))
		return PTR_ERR(whole);

	for (script = strim(whole); script && !err;) {
		err = run_next_command(&script, &out);
		rogue_print(&out, ";");
	}
	kfree(whole);

	rogue_print(&out, "=%d", -err);
	rogue_flush(&out);
	return err ?: (ssize_t)size;
}

static const struct file_operations rogue_fops = {
	.owner = THIS_MODULE,
	.write = rogue_write,
};

static struct miscdevice rogue_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "rogue",
	.fops = &rogue_fops,
};

static int __init rogue_init(void)
{
	int err = rogue_memory_init();

	if (err)
		return err;

	err = misc_register(&rogue_device);
	if (err)
		rogue_memory_exit();
	return err;
}
module_init(rogue_init);

static void __exit rogue_exit(void)
{
	misc_deregister(&rogue_device);
	rogue_stop(NULL, NULL);
	rogue_memory_exit();
}
module_exit(rogue_exit);

MODULE_DESCRIPTION("A misbehaving driver, for CNA's conformance suite");
MODULE_LICENSE("GPL v2");
