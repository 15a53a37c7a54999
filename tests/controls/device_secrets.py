# SPDX-License-Identifier: BSD-3-Clause
"""Each guard of the device's key and seed, left out."""

from control import Control

SECRETS = "tf-a-plat/common/secrets/mx8_secrets.c"
CALLS = "tests/agent/test_secrets_calls.py"

NEW_SEED = f"{CALLS}::test_seed_differs_by_call_by_count_and_by_card"
DEVELOPMENT = f"{CALLS}::test_development_secret_says_so_and_has_no_rpmb_key[blank]"

CONTROLS = [
    Control(
        name="boot-calls-stay-open",
        file="tf-a-plat/common/mx8_boot_calls.c",
        old="\tif (closed) {",
        new="\tif (false) {",
        test="tests/conformance/test_lockdown_calls.py"
        "::test_boot_loaders_calls_are_closed",
    ),
    Control(
        name="service-waits-for-ever",
        file=SECRETS,
        old="stage = STAGE_NO_SEED;",
        new="",
        test=f"{CALLS}::test_there_is_no_seed_until_there_is_a_count",
    ),
    Control(
        name="rpmb-key-twice",
        file=SECRETS,
        old="due = stage == STAGE_KEY;",
        new="due = stage >= STAGE_KEY;",
        test=f"{CALLS}::test_rpmb_key_is_given_once",
    ),
    Control(
        name="rpmb-key-without-a-secret",
        file=SECRETS,
        old="due = stage == STAGE_KEY;",
        new="due = stage <= STAGE_KEY;",
        test=f"{CALLS}::test_blank_fuses_are_no_secret",
    ),
    Control(
        name="public-rpmb-key",
        file=SECRETS,
        old='stage = STAGE_COUNT;\n\tNOTICE("CNA: DEVELOPMENT',
        new='stage = STAGE_KEY;\n\tNOTICE("CNA: DEVELOPMENT',
        test=DEVELOPMENT,
    ),
    Control(
        name="boot-count-twice",
        file=SECRETS,
        old="due = stage == STAGE_COUNT;",
        new="due = stage >= STAGE_COUNT;",
        test=f"{CALLS}::test_count_is_taken_once_and_only_after_the_key",
    ),
    Control(
        name="seed-without-a-count",
        file=SECRETS,
        old="if (stage == STAGE_SEEDED)",
        new="if (stage != STAGE_NO_SEED)",
        test=f"{CALLS}::test_there_is_no_seed_until_there_is_a_count",
    ),
    *(
        Control(
            name=f"seed-without-{part}", file=SECRETS, old=old, new="", test=NEW_SEED
        )
        for part, old in (
            ("serial", "occasion.serial++;"),
            ("count", "occasion.boot_count = count;"),
            ("card", "occasion.card[1] = cid_low;"),
        )
    ),
    Control(
        name="fuses-unchecked",
        file=SECRETS,
        old="sizeof(fuses[0])) != 0",
        new="0U) != 0",
        test=f"{CALLS}::test_damaged_fuses_are_no_secret",
    ),
]
