# SPDX-License-Identifier: BSD-3-Clause
"""Read a bill of materials as another party's tool would."""

import hashlib
import json
import re
import sys
from pathlib import Path

from outside_world import run


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def hash_of(element):
    sums = {each["algorithm"]: each["checksumValue"] for each in element["checksums"]}
    return sums["SHA256"]


def references(package, kind):
    found = package.get("externalRefs", [])
    return [each["referenceLocator"] for each in found if each["referenceType"] == kind]


class Bill:
    def __init__(self, file):
        self.file = file
        self.document = json.loads(file.read_text())
        self.packages = {each["SPDXID"]: each for each in self.document["packages"]}
        [self.top] = self._related(self.document, "DESCRIBES")

    def inside(self, package):
        return self._related(package, "CONTAINS")

    def names(self, *path):
        return {package["name"] for package in self.inside(self.find(*path))}

    def find(self, *path):
        """By the names of the packages that lead to it from the top."""
        package = self.top
        for name in path:
            [package] = (each for each in self.inside(package) if each["name"] == name)
        return package

    def check(self):
        """It is valid, has NTIA's minimum elements, and names no path or mirror."""
        validator = Path(sys.executable).with_name("pyspdxtools")
        run([validator, "--infile", self.file], self.file.parent)
        assert self.document["spdxVersion"] == "SPDX-2.3"
        assert (
            "Organization: The CNA authors" in self.document["creationInfo"]["creators"]
        )
        ends = ("spdxElementId", "relatedSpdxElement")
        related = {each[end] for each in self.document["relationships"] for end in ends}
        for name, package in self.packages.items():
            assert package["supplier"].startswith("Organization: "), name
            assert re.search(r"\d", package["versionInfo"]), name
            is_ours = package is self.top
            assert is_ours or references(package, "purl") or hash_of(package), name
            assert name in related
        text = re.sub(r'"homepage": .*', "", self.file.read_text())
        assert re.findall(r'.*(?:://|[" (=]/\w).*', text) == []

    def _related(self, element, how):
        return [
            self.packages[each["relatedSpdxElement"]]
            for each in self.document["relationships"]
            if (each["spdxElementId"], each["relationshipType"])
            == (element["SPDXID"], how)
            and each["relatedSpdxElement"] in self.packages
        ]
