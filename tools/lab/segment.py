# SPDX-License-Identifier: BSD-3-Clause
"""Who has which address on the board's Ethernet segment."""

import ipaddress
from dataclasses import dataclass

from cna.config import Config
from cna.config.device_macs import device_macs
from lab.errors import LabError
from lab.frames import Endpoint
from lab.part import Part

_HOST_MAC = "02:43:4e:41:01:00"
_PROBE_MAC = "02:43:4e:41:01:01"


@dataclass(frozen=True)
class Segment:
    network: ipaddress.IPv4Network
    linux: Endpoint
    trusted: Endpoint
    host: Endpoint

    @classmethod
    def of(cls, config: Config, part: Part | None = None) -> "Segment":
        part = part or Part()
        macs = device_macs(config, part.unique_id, part.fused_mac)
        linux = Endpoint(macs.linux, config.linux.ip)
        subnet = f"{config.linux.ip}/{config.lab.prefix_length}"
        return cls(
            network=ipaddress.IPv4Network(subnet, strict=False),
            linux=linux,
            trusted=Endpoint(macs.trusted, config.trusted.ip),
            host=Endpoint(_HOST_MAC, config.lab.host_ip),
        )

    def spare_ip(self, index: int = 0) -> str:
        """A free address, counted from the top of the subnet."""
        taken = {self.linux.ip, self.trusted.ip, self.host.ip}
        free = 0
        for position in range(self.network.num_addresses - 2, 0, -1):
            address = str(self.network[position])
            if address in taken:
                continue
            if free == index:
                return address
            free += 1
        raise LabError(f"{self.network} is too small: shorten lab.prefix_length")

    def service_ip(self) -> str:
        """Where the board finds the servers that a TcpHost shows it."""
        return self.spare_ip(4)

    def probe(self) -> Endpoint:
        """An address to ask from, when host_ip belongs to somebody else."""
        return Endpoint(_PROBE_MAC, self.spare_ip())
