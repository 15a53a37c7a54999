# SPDX-License-Identifier: BSD-3-Clause
"""What `make lab` says of its board."""

from lab.description import in_words


def test_an_open_part_is_not_offered_for_enrolment():
    described = {"enroll": {"command": "cna enroll"}}
    assert in_words(described) == ["The device is new. Enrol it with: cna enroll"]
    [line] = in_words(described, closed=False)
    assert "open part" in line and "cannot be enrolled" in line
