/* SPDX-License-Identifier: BSD-3-Clause */

#include "report.h"
#include "run.h"
#include "traffic.h"

#define UDP_HEADER	     8U
#define IP_HEADER	     20U
/* What one frame carries after the IP header, with an MTU of 1500. */
#define IP_FRAGMENT_MAX	     1480U
#define ETHERNET_PAYLOAD_MIN 46U
/* Preamble 8, header 14, FCS 4 and the gap between frames 12 (IEEE 802.3). */
#define ETHERNET_OVERHEAD    38U

static size_t frame_time_in_bytes(size_t ip_payload)
{
	size_t packet = IP_HEADER + ip_payload;

	if (packet < ETHERNET_PAYLOAD_MIN) {
		packet = ETHERNET_PAYLOAD_MIN;
	}
	return packet + ETHERNET_OVERHEAD;
}

size_t traffic_wire_bytes(size_t payload_size)
{
	size_t datagram = UDP_HEADER + payload_size;
	size_t full_frames = (datagram - 1U) / IP_FRAGMENT_MAX;

	return full_frames * frame_time_in_bytes(IP_FRAGMENT_MAX) +
	       frame_time_in_bytes(datagram - full_frames * IP_FRAGMENT_MAX);
}

void traffic_add(struct traffic *traffic, size_t payload_size)
{
	traffic->total.packets++;
	traffic->total.payload_bytes += payload_size;
	traffic->total.wire_bytes += traffic_wire_bytes(payload_size);
}

void traffic_mark(struct traffic *traffic)
{
	traffic->last_ns = now_ns();
	if (traffic->first_ns == 0U) {
		traffic->first_ns = traffic->last_ns;
		traffic->untimed = traffic->total;
	}
}

struct traffic traffic_from_totals(uint64_t packets, uint64_t payload_bytes,
				   uint64_t first_to_last_ns)
{
	size_t size = packets > 0U ? payload_bytes / packets : 0U;

	return (struct traffic){
		.total = { packets, payload_bytes,
			   packets * traffic_wire_bytes(size) },
		.untimed = { 1U, size, traffic_wire_bytes(size) },
		.last_ns = first_to_last_ns,
	};
}

static double mbps(uint64_t bytes, double seconds)
{
	return (double)bytes * 8.0 / seconds / 1e6;
}

void traffic_report(const struct traffic *traffic)
{
	const struct tally *total = &traffic->total;
	const struct tally *untimed = &traffic->untimed;
	double seconds =
		(double)(traffic->last_ns - traffic->first_ns) / NS_PER_SECOND;

	report_count("packets", total->packets, "UDP datagrams");
	report_count("bytes", total->payload_bytes, "of UDP payload");
	report_real("seconds", seconds, "over which the rates were taken");
	report_real("pps",
		    (double)(total->packets - untimed->packets) / seconds,
		    "datagrams a second");
	report_real(
		"payload_mbps",
		mbps(total->payload_bytes - untimed->payload_bytes, seconds),
		"Mbit/s of UDP payload");
	report_real("wire_mbps",
		    mbps(total->wire_bytes - untimed->wire_bytes, seconds),
		    "Mbit/s with all headers, FCS, preamble and gap");
}
