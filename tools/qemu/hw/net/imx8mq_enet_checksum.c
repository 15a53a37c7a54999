/*
 * i.MX8MQ ENET: the FCS, and the accelerator's IP and protocol checksums
 *
 * The accelerator knows TCP, UDP and ICMP directly over IPv4 or IPv6, behind at
 * most one VLAN tag.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include <zlib.h>
#include "imx8mq_enet_internal.h"
#include "net/checksum.h"

#define IPV4_HEADER_BYTES 20
#define IPV4_CHECKSUM_OFFSET 10
#define IPV4_FRAGMENT_BITS 0x3fff
#define IPV6_HEADER_BYTES 40

/* Offsets are from the start of the frame. */
typedef struct Packet {
    size_t header;
    size_t payload;
    size_t end;
    uint8_t protocol;
    bool ipv6;
    bool fragment;
} Packet;

uint32_t enet_fcs(const uint8_t *frame, size_t length)
{
    return crc32(0, frame, length);
}

static bool is_tagged(const uint8_t *frame)
{
    return lduw_be_p(frame + 2 * ETH_ALEN) == ETH_P_VLAN;
}

static bool parse_ip(const uint8_t *frame, size_t length, Packet *packet)
{
    const uint8_t *ip;

    if (length < ETH_HLEN + IPV4_HEADER_BYTES) {
        return false;
    }
    *packet = (Packet){
        .header = ETH_HLEN + (is_tagged(frame) ? ENET_VLAN_TAG_BYTES : 0),
    };
    ip = frame + packet->header;

    if (lduw_be_p(ip - 2) == ETH_P_IP && ip[0] >> 4 == 4) {
        packet->payload = packet->header + (ip[0] & 0xf) * 4;
        packet->end = packet->header + lduw_be_p(ip + 2);
        packet->fragment = lduw_be_p(ip + 6) & IPV4_FRAGMENT_BITS;
        packet->protocol = ip[9];
    } else if (lduw_be_p(ip - 2) == ETH_P_IPV6 && ip[0] >> 4 == 6) {
        packet->ipv6 = true;
        packet->payload = packet->header + IPV6_HEADER_BYTES;
        packet->end = packet->payload + lduw_be_p(ip + 4);
        packet->protocol = ip[6];
    } else {
        return false;
    }
    return packet->payload >= packet->header + IPV4_HEADER_BYTES &&
           packet->payload <= packet->end && packet->end <= length;
}

/* Returns where the protocol's checksum is, or 0 if it has none we know. */
static size_t checksum_field(const Packet *packet)
{
    size_t field = packet->payload;

    if (packet->protocol == IPPROTO_TCP) {
        field += 16;
    } else if (packet->protocol == IPPROTO_UDP) {
        field += 6;
    } else if (packet->protocol ==
               (packet->ipv6 ? IPPROTO_ICMPV6 : IPPROTO_ICMP)) {
        field += 2;
    } else {
        return 0;
    }
    return !packet->fragment && field + 2 <= packet->end ? field : 0;
}

static uint32_t sum(const uint8_t *frame, size_t from, size_t to)
{
    return net_checksum_add(to - from, (uint8_t *)frame + from);
}

static uint16_t header_checksum(const uint8_t *frame, const Packet *packet)
{
    return net_checksum_finish(sum(frame, packet->header, packet->payload));
}

static uint32_t pseudo_header_sum(const uint8_t *frame, const Packet *packet)
{
    uint32_t rest = packet->protocol + packet->end - packet->payload;

    if (packet->ipv6) {
        return rest + sum(frame, packet->header + 8, packet->payload);
    }
    if (packet->protocol == IPPROTO_ICMP) {
        return 0;
    }
    return rest + sum(frame, packet->header + 12, packet->header + 20);
}

/* The fields are summed as they stand, so software must have zeroed them. */
void enet_insert_checksums(uint8_t *frame, size_t length, bool header,
                           bool payload)
{
    Packet packet;
    size_t field;

    if (!parse_ip(frame, length, &packet)) {
        return;
    }
    if (header && !packet.ipv6) {
        stw_be_p(frame + packet.header + IPV4_CHECKSUM_OFFSET,
                 header_checksum(frame, &packet));
    }
    field = checksum_field(&packet);
    if (payload && field) {
        uint32_t total = pseudo_header_sum(frame, &packet) +
                         sum(frame, packet.payload, packet.end);

        stw_be_p(frame + field, packet.protocol == IPPROTO_UDP ?
                                    net_checksum_finish_nozero(total) :
                                    net_checksum_finish(total));
    }
}

/* ICE and PCR also mean "not checked", which is how Linux reads them. */
EnetChecksums enet_verify_checksums(const uint8_t *frame, size_t length)
{
    EnetChecksums result = { 0 };
    uint32_t payload_sum;
    Packet packet;
    size_t field;

    if (is_tagged(frame)) {
        result.extended = DESC_RX_VLAN | (frame[ETH_HLEN] >> 5)
                                             << DESC_RX_VPCP_SHIFT;
    }
    if (!parse_ip(frame, length, &packet)) {
        result.extended |= DESC_RX_ICE | DESC_RX_PCR;
        return result;
    }

    field = checksum_field(&packet);
    payload_sum = sum(frame, packet.payload, packet.end);
    result.ip_end = packet.end;
    result.bad_header = !packet.ipv6 && header_checksum(frame, &packet) != 0;
    if (field) {
        bool omitted = packet.protocol == IPPROTO_UDP && !packet.ipv6 &&
                       lduw_be_p(frame + field) == 0;
        uint32_t total = payload_sum + pseudo_header_sum(frame, &packet);

        result.bad_payload = !omitted && net_checksum_finish(total) != 0;
    }

    result.extended |= (result.bad_header ? DESC_RX_ICE : 0) |
                       (result.bad_payload || !field ? DESC_RX_PCR : 0) |
                       (packet.ipv6 ? DESC_RX_IPV6 : 0) |
                       (packet.fragment ? DESC_RX_FRAG : 0);
    result.protocol = (packet.payload - packet.header) / 4 << 27 |
                      packet.protocol << 16 |
                      (uint16_t)~net_checksum_finish(payload_sum);
    return result;
}
