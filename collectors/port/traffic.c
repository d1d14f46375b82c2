#include "port/traffic.h"

#include "access/sysfs/files.h"
#include "access/sysfs/identity.h"

/* Omni-Path counts 8-byte flits. That is read from the driver's source, not measured. */
#define FLITS 3

#define IN_ROW(field) offsetof(struct port_row, link.field)

/* For each count, the first line whose files exist is used. The values need no scaling. */
static const struct source {
	size_t offset;
	const char *parts[2];
} sources[] = {
	/* EFA, bnxt_re, MANA */
	{ IN_ROW(traffic.received_bytes), { "rx_bytes" } },
	{ IN_ROW(traffic.transmitted_bytes), { "tx_bytes" } },
	{ IN_ROW(traffic.received_packets), { "rx_pkts" } },
	{ IN_ROW(traffic.transmitted_packets), { "tx_pkts" } },
	{ IN_ROW(traffic.received_packets), { "rx_packets" } },
	{ IN_ROW(traffic.transmitted_packets), { "tx_packets" } },
	/* irdma */
	{ IN_ROW(traffic.received_bytes), { "ip4_in_octets", "ip6_in_octets" } },
	{ IN_ROW(traffic.transmitted_bytes), { "ip4_out_octets", "ip6_out_octets" } },
	{ IN_ROW(traffic.received_packets), { "ip4_in_pkts", "ip6_in_pkts" } },
	{ IN_ROW(traffic.transmitted_packets), { "ip4_out_pkts", "ip6_out_pkts" } },
	/* erdma, in the kernel and from its vendor */
	{ IN_ROW(traffic.received_bytes), { "rx_bytes_cnt" } },
	{ IN_ROW(traffic.transmitted_bytes), { "tx_bytes_cnt" } },
	{ IN_ROW(traffic.received_packets), { "rx_packets_cnt" } },
	{ IN_ROW(traffic.transmitted_packets), { "tx_packets_cnt" } },
	{ IN_ROW(traffic.received_bytes), { "hw_rx_bytes_cnt" } },
	{ IN_ROW(traffic.transmitted_bytes), { "hw_tx_bytes_cnt" } },
	{ IN_ROW(traffic.received_packets), { "hw_rx_packets_cnt" } },
	{ IN_ROW(traffic.transmitted_packets), { "hw_tx_packets_cnt" } },
	/* ionic */
	{ IN_ROW(traffic.received_bytes), { "rx_rdma_ucast_bytes", "rx_rdma_mcast_bytes" } },
	{ IN_ROW(traffic.transmitted_bytes), { "tx_rdma_ucast_bytes", "tx_rdma_mcast_bytes" } },
	{ IN_ROW(traffic.received_packets), { "rx_rdma_ucast_pkts", "rx_rdma_mcast_pkts" } },
	{ IN_ROW(traffic.transmitted_packets), { "tx_rdma_ucast_pkts", "tx_rdma_mcast_pkts" } },
	{ IN_ROW(traffic.unicast_received), { "rx_rdma_ucast_pkts" } },
	{ IN_ROW(traffic.unicast_transmitted), { "tx_rdma_ucast_pkts" } },
	{ IN_ROW(traffic.multicast_received), { "rx_rdma_mcast_pkts" } },
	{ IN_ROW(traffic.multicast_transmitted), { "tx_rdma_mcast_pkts" } },
	/* hns */
	{ IN_ROW(traffic.received_packets), { "rx_pkt" } },
	{ IN_ROW(traffic.transmitted_packets), { "tx_pkt" } },
	/* Soft-RoCE */
	{ IN_ROW(traffic.received_packets), { "rcvd_pkts" } },
	{ IN_ROW(traffic.transmitted_packets), { "sent_pkts" } },
	{ IN_ROW(link_downed), { "link_downed" } },
};

static bool has_sum(const struct traffic_plan *plan, size_t offset)
{
	for (size_t i = 0; i < plan->n_sums; i++) {
		if (plan->sums[i].usual->offset == offset)
			return true;
	}
	return false;
}

static void plan_sum(struct traffic_plan *plan, const struct source *source,
		     const struct fields *fields, const struct hw_counters *hw)
{
	struct traffic_sum sum = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(sum.parts) && source->parts[i]; i++)
		sum.parts[i] = hw_counters_find(hw, source->parts[i]);
	if ((!sum.parts[0] && !sum.parts[1]) || has_sum(plan, source->offset))
		return;
	sum.usual = fields_find(fields, source->offset);
	plan->sums[plan->n_sums++] = sum;
}

/* The kernel shows the unicast counters only with the 64-bit set. */
static bool has_wide_counters(const char *port_path)
{
	return file_exists("%s/counters/unicast_rcv_packets", port_path) ||
	       file_exists("%s/counters/unicast_xmit_packets", port_path);
}

void traffic_plan(struct traffic_plan *plan, struct fields *fields, const struct hw_counters *hw,
		  const struct device_row *device, const char *port_path)
{
	bool wide = has_wide_counters(port_path);

	*plan = (struct traffic_plan){ .flits = identity_is_omni_path(device) };
	for (size_t at = 0; at < sizeof(struct traffic); at += sizeof(struct reading))
		fields_find(fields, IN_ROW(traffic) + at)->wide = wide;
	for (size_t i = 0; i < ARRAY_SIZE(sources); i++)
		plan_sum(plan, &sources[i], fields, hw);
}

/* A sum with a part missing would step backwards, so it is not given at all. */
static struct reading add_up(const struct traffic_sum *sum)
{
	uint64_t total = 0;

	for (size_t i = 0; i < ARRAY_SIZE(sum->parts); i++) {
		const struct hw_counter *part = sum->parts[i];

		if (part && (!reading_known(part->value) ||
			     __builtin_add_overflow(total, part->value.value, &total)))
			return (struct reading){ .state = READING_FAILED };
	}
	return reading_of(total);
}

/* A count keeps to one source, even while that fails: another would make it jump. */
void traffic_choose(const struct traffic_plan *plan, struct port_row *row)
{
	struct traffic *traffic = &row->link.traffic;

	row->counters = *traffic;
	if (plan->flits)
		traffic->received_bytes.shift = traffic->transmitted_bytes.shift = FLITS;
	for (size_t at = 0; at < sizeof(*traffic); at += sizeof(struct reading)) {
		struct reading extended = row_get(&row->counters_ext, at);

		if (extended.state != READING_ABSENT)
			*row_reading(traffic, at) = extended;
	}
	for (size_t i = 0; i < plan->n_sums; i++) {
		const struct traffic_sum *sum = &plan->sums[i];

		if (!sum->usual->understood)
			*row_reading(row, sum->usual->offset) = add_up(sum);
	}
}
