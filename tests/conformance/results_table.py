# SPDX-License-Identifier: BSD-3-Clause
"""A pytest plug-in that prints guarantee, case and result, and tags the JUnit XML."""

import pytest

GUARANTEES = ("G1", "G2", "G3", "G4", "G5", "G6")
NO_GUARANTEE = "-"


class ResultsTable:
    def __init__(self):
        self._cases = {}
        self._results = {}

    def pytest_collection_modifyitems(self, items):
        for item in items:
            marked = {name for m in item.iter_markers("guarantee") for name in m.args}
            if unknown := marked.difference(GUARANTEES):
                raise pytest.UsageError(f"{item.nodeid}: no such guarantee: {unknown}")
            item.user_properties += [("guarantee", name) for name in sorted(marked)]
            case = item.name.removeprefix("test_").replace("_", " ")
            self._cases[item.nodeid] = ",".join(sorted(marked)) or NO_GUARANTEE, case

    def pytest_runtest_logreport(self, report):
        if report.failed:
            self._results[report.nodeid] = "FAIL"
        elif hasattr(report, "wasxfail"):
            self._results[report.nodeid] = "known failure"
        elif report.skipped:
            reason = report.longrepr[2].removeprefix("Skipped: ")
            self._results[report.nodeid] = f"skipped: {reason}"
        elif report.when == "call":
            self._results[report.nodeid] = "pass"

    def pytest_terminal_summary(self, terminalreporter):
        rows = [(*self._cases[test], result) for test, result in self._results.items()]
        if not rows:
            return
        rows.sort(key=lambda row: (row[0] == NO_GUARANTEE, row[0]))
        rows.insert(0, ("Guarantee", "Case", "Result"))
        first, second = (max(len(row[column]) for row in rows) for column in (0, 1))
        terminalreporter.section("conformance")
        for guarantee, case, result in rows:
            terminalreporter.line(
                f"{guarantee:{first}}  {case:{second}}  {result}", red=result == "FAIL"
            )
