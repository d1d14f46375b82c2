#include "port/transport.h"

#include <assert.h>

#define AT(member) offsetof(struct transport, member)
#define ERRORS(member)                                                                             \
	COUNTER("transport_errors_total", transport, member), .kind = #member,                     \
							      .window = ERROR_WINDOW
#define PACKETS(member) COUNTER("congestion_packets_total", transport, member), .kind = #member

const struct column transport_columns[] = {
	{ ERRORS(ack_timeout),
	  .help = "Loss and failed requests, under one name for every driver. Each type is the sum "
		  "of the driver's counters of that meaning, and absent if it has none." },
	{ ERRORS(retransmit) },
	{ ERRORS(retries_exceeded) },
	{ ERRORS(rnr_retries_exceeded) },
	{ ERRORS(sequence_error) },
	{ ERRORS(out_of_sequence) },
	{ ERRORS(icrc_error) },
	{ ERRORS(out_of_buffer) },
	{ ERRORS(discard) },
	{ ERRORS(remote_access_error) },
	{ ERRORS(remote_invalid_request) },
	{ ERRORS(local_length_error) },

	{ PACKETS(cnp_sent), .help = "Congestion notifications, and packets that arrived with an "
				     "ECN mark, under one name for every driver." },
	{ PACKETS(cnp_handled) },
	{ PACKETS(cnp_ignored) },
	{ PACKETS(ecn_marked) },

	{ COUNTER(NULL, transport, device_faults), .window = ERROR_WINDOW,
	  .help = "The sum of the driver's counters that mean a sick device." },
	{ 0 },
};

/* ionic's firmware names its counters, so those names are from AMD's tools and not the kernel. */
const struct transport_source transport_sources[] = {
	{ "local_ack_timeout_err", AT(ack_timeout), "mlx5" },
	{ "sq_num_to", AT(ack_timeout), "mlx4" },
	{ "to_retransmits", AT(ack_timeout), "bnxt_re" },
	{ "retrans_timeout_events", AT(ack_timeout), "EFA" },
	{ "tx_rdma_ack_timeout", AT(ack_timeout), "ionic" },

	{ "roce_adp_retrans", AT(retransmit), "mlx5" },
	/* It counts retransmissions after a timeout, so each is one of both types. */
	{ "to_retransmits", AT(retransmit), "bnxt_re" },
	{ "tcp_retrans_segs", AT(retransmit), "irdma" },
	{ "retrans_pkts", AT(retransmit), "EFA" },
	{ "completer_retry_err", AT(retransmit), "Soft-RoCE" },
	{ "tx_rdma_retx_pkts", AT(retransmit), "ionic" },

	{ "req_transport_retries_exceeded", AT(retries_exceeded), "mlx5" },
	{ "sq_num_tree", AT(retries_exceeded), "mlx4" },
	{ "max_retry_exceeded", AT(retries_exceeded), "bnxt_re" },
	{ "unresponsive_remote_events", AT(retries_exceeded), "EFA" },
	{ "retry_exceeded_err", AT(retries_exceeded), "Soft-RoCE" },
	{ "req_tx_retry_excd_err", AT(retries_exceeded), "ionic" },

	{ "req_rnr_retries_exceeded", AT(rnr_retries_exceeded), "mlx5" },
	{ "sq_num_rree", AT(rnr_retries_exceeded), "mlx4" },
	{ "retry_rnr_exceeded_err", AT(rnr_retries_exceeded), "Soft-RoCE" },

	{ "packet_seq_err", AT(sequence_error), "mlx5" },
	{ "implied_nak_seq_err", AT(sequence_error), "mlx5" },
	{ "sq_num_oos", AT(sequence_error), "mlx4" },
	{ "seq_err_naks_rcvd", AT(sequence_error), "bnxt_re" },
	{ "rcvd_seq_err", AT(sequence_error), "Soft-RoCE" },
	{ "req_rx_pkt_seq_err", AT(sequence_error), "ionic" },
	{ "req_rx_impl_nak_seq_err", AT(sequence_error), "ionic" },

	{ "out_of_sequence", AT(out_of_sequence), "mlx5" },
	{ "rq_num_oos", AT(out_of_sequence), "mlx4" },
	{ "oos_drop_count", AT(out_of_sequence), "bnxt_re" },
	{ "out_of_seq_request", AT(out_of_sequence), "Soft-RoCE" },
	{ "resp_rx_outouf_seq", AT(out_of_sequence), "ionic" },

	{ "rx_icrc_encapsulated", AT(icrc_error), "mlx5" },

	{ "out_of_buffer", AT(out_of_buffer), "mlx5" },
	{ "rx_out_of_buffer", AT(out_of_buffer), "bnxt_re" },
	{ "resp_rx_outof_buf", AT(out_of_buffer), "ionic" },

	{ "rx_roce_discards", AT(discard), "bnxt_re" },
	{ "tx_roce_discards", AT(discard), "bnxt_re" },
	{ "ip4_in_discards", AT(discard), "irdma" },
	{ "ip6_in_discards", AT(discard), "irdma" },
	{ "rx_drops", AT(discard), "EFA" },

	{ "req_remote_access_errors", AT(remote_access_error), "mlx5" },
	{ "resp_remote_access_errors", AT(remote_access_error), "mlx5" },
	{ "sq_num_rae", AT(remote_access_error), "mlx4" },
	{ "rq_num_rae", AT(remote_access_error), "mlx4" },
	{ "remote_access_err", AT(remote_access_error), "bnxt_re" },

	{ "req_remote_invalid_request", AT(remote_invalid_request), "mlx5" },
	{ "sq_num_rire", AT(remote_invalid_request), "mlx4" },
	{ "rq_num_rire", AT(remote_invalid_request), "mlx4" },
	{ "remote_invalid_req_err", AT(remote_invalid_request), "bnxt_re" },

	{ "resp_local_length_error", AT(local_length_error), "mlx5" },
	{ "sq_num_lle", AT(local_length_error), "mlx4" },
	{ "rq_num_lle", AT(local_length_error), "mlx4" },
	{ "resp_rx_loc_len_err", AT(local_length_error), "ionic" },

	{ "np_cnp_sent", AT(cnp_sent), "mlx5" },
	{ "tx_cnp_pkts", AT(cnp_sent), "bnxt_re" },
	{ "np_cnp_pkts", AT(cnp_sent), "bnxt_re" },
	{ "cnp_sent", AT(cnp_sent), "irdma" },
	{ "tx_rdma_cnp_pkts", AT(cnp_sent), "ionic" },

	{ "rp_cnp_handled", AT(cnp_handled), "mlx5" },
	{ "rx_cnp_pkts", AT(cnp_handled), "bnxt_re" },
	{ "cnp_handled", AT(cnp_handled), "irdma" },
	{ "rx_rdma_cnp_pkts", AT(cnp_handled), "ionic" },

	{ "rp_cnp_ignored", AT(cnp_ignored), "mlx5" },
	{ "cnp_ignored", AT(cnp_ignored), "irdma" },

	{ "np_ecn_marked_roce_packets", AT(ecn_marked), "mlx5" },
	{ "rx_ecn_marked_pkts", AT(ecn_marked), "bnxt_re" },
	{ "rx_ecnmrkd", AT(ecn_marked), "irdma" },
	{ "rx_rdma_ecn_pkts", AT(ecn_marked), "ionic" },

	{ "no_completion_cmds", AT(device_faults), "EFA" },
	{ "unrecoverable_err", AT(device_faults), "bnxt_re" },
	{ "res_tx_pci_err", AT(device_faults), "bnxt_re" },
	{ "res_rx_pci_err", AT(device_faults), "bnxt_re" },
	{ 0 },
};

void transport_plan(struct transport_plan *plan, const struct hw_counters *port,
		    const struct hw_counters *device)
{
	plan->count = 0;
	for (const struct transport_source *source = transport_sources; source->name; source++) {
		const struct hw_counter *counter = hw_counters_find(port, source->name);

		if (!counter && device && source->offset == AT(device_faults))
			counter = hw_counters_find(device, source->name);
		if (!counter)
			continue;
		assert(plan->count < ARRAY_SIZE(plan->parts));
		plan->parts[plan->count].counter = counter;
		plan->parts[plan->count].offset = source->offset;
		plan->count++;
	}
}

/* A sum with a part missing would step backwards, so it is not given at all. */
void transport_add_up(const struct transport_plan *plan, struct transport *transport)
{
	for (size_t i = 0; i < plan->count; i++) {
		struct reading *sum = row_reading(transport, plan->parts[i].offset);
		struct reading part = plan->parts[i].counter->value;
		uint64_t total;

		if (sum->state == READING_FAILED || !reading_known(part) ||
		    __builtin_add_overflow(sum->value, part.value, &total))
			*sum = (struct reading){ .state = READING_FAILED };
		else
			*sum = reading_of(total);
	}
}
