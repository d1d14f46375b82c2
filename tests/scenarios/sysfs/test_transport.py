"""Each driver's counters of loss and congestion, under one name."""

import pytest

ERRORS = "rdma_port_transport_errors_total"
CONGESTION = "rdma_port_congestion_packets_total"

# Driver -> family -> type -> the files that are summed. Files under None must be in no sum.
DRIVERS = {
    "mlx5_core": {
        ERRORS: {
            "ack_timeout": "local_ack_timeout_err",
            "retransmit": "roce_adp_retrans",
            "retries_exceeded": "req_transport_retries_exceeded",
            "rnr_retries_exceeded": "req_rnr_retries_exceeded",
            "sequence_error": "packet_seq_err implied_nak_seq_err",
            "out_of_sequence": "out_of_sequence",
            "icrc_error": "rx_icrc_encapsulated",
            "out_of_buffer": "out_of_buffer",
            "remote_access_error": "req_remote_access_errors resp_remote_access_errors",
            "remote_invalid_request": "req_remote_invalid_request",
            "local_length_error": "resp_local_length_error",
            None: "roce_adp_retrans_to rnr_nak_retry_err duplicate_request req_cqe_error",
        },
        CONGESTION: {
            "cnp_sent": "np_cnp_sent",
            "cnp_handled": "rp_cnp_handled",
            "cnp_ignored": "rp_cnp_ignored",
            "ecn_marked": "np_ecn_marked_roce_packets",
            None: "roce_slow_restart_cnps",
        },
    },
    "mlx4_core": {
        ERRORS: {
            "ack_timeout": "sq_num_to",
            "retries_exceeded": "sq_num_tree",
            "rnr_retries_exceeded": "sq_num_rree",
            "sequence_error": "sq_num_oos",
            "out_of_sequence": "rq_num_oos",
            "remote_access_error": "sq_num_rae rq_num_rae",
            "remote_invalid_request": "sq_num_rire rq_num_rire",
            "local_length_error": "sq_num_lle rq_num_lle",
            None: "sq_num_rnr rq_num_rnr rq_num_dup sq_num_wrfe",
        },
    },
    "bnxt_en": {
        ERRORS: {
            "ack_timeout": "to_retransmits",
            "retransmit": "to_retransmits",
            "retries_exceeded": "max_retry_exceeded",
            "sequence_error": "seq_err_naks_rcvd",
            "out_of_sequence": "oos_drop_count",
            "out_of_buffer": "rx_out_of_buffer",
            "discard": "rx_roce_discards tx_roce_discards",
            "remote_access_error": "remote_access_err",
            "remote_invalid_request": "remote_invalid_req_err",
            None: "rnr_naks_rcvd dup_req unrecoverable_err",
        },
        CONGESTION: {
            "cnp_sent": "tx_cnp_pkts",
            "cnp_handled": "rx_cnp_pkts",
            "ecn_marked": "rx_ecn_marked_pkts",
        },
    },
    "ice": {
        ERRORS: {
            "retransmit": "tcpRetransSegs",
            "discard": "ip4InDiscards ip6InDiscards",
            None: "ip4OutNoRoutes tcpOutSegs",
        },
        CONGESTION: {
            "cnp_sent": "cnpSent",
            "cnp_handled": "cnpHandled",
            "cnp_ignored": "cnpIgnored",
            "ecn_marked": "RxECNMrkd",
        },
    },
    "efa": {
        ERRORS: {
            "ack_timeout": "retrans_timeout_events",
            "retransmit": "retrans_pkts",
            "retries_exceeded": "unresponsive_remote_events",
            "discard": "rx_drops",
            None: "retrans_bytes impaired_remote_conn_events",
        },
    },
    "ionic": {
        ERRORS: {
            "ack_timeout": "tx_rdma_ack_timeout",
            "retransmit": "tx_rdma_retx_pkts",
            "retries_exceeded": "req_tx_retry_excd_err",
            "sequence_error": "req_rx_pkt_seq_err req_rx_impl_nak_seq_err",
            "out_of_sequence": "resp_rx_outouf_seq",
            "out_of_buffer": "resp_rx_outof_buf",
            "local_length_error": "resp_rx_loc_len_err",
            None: "tx_rdma_retx_bytes resp_tx_pkt_seq_err req_rx_rnr_retry_err",
        },
        CONGESTION: {
            "cnp_sent": "tx_rdma_cnp_pkts",
            "cnp_handled": "rx_rdma_cnp_pkts",
            "ecn_marked": "rx_rdma_ecn_pkts",
        },
    },
    "rxe": {
        ERRORS: {
            "retransmit": "completer_retry_err",
            "retries_exceeded": "retry_exceeded_err",
            "rnr_retries_exceeded": "retry_rnr_exceeded_err",
            "sequence_error": "rcvd_seq_err",
            "out_of_sequence": "out_of_seq_request",
            None: "ack_deferred duplicate_request rcvd_rnr_err",
        },
    },
}


@pytest.mark.sanitized
@pytest.mark.parametrize("driver", DRIVERS)
def test_each_type_is_the_sum_of_the_drivers_counters(exporter, sysfs, driver):
    families = DRIVERS[driver]
    files = {file for types in families.values() for file in " ".join(types.values()).split()}
    # With a bit for each file, a sum tells which files are in it.
    values = {file: 1 << bit for bit, file in enumerate(sorted(files))}
    port = sysfs.add_device("rdma0", driver=driver, link_layer="Ethernet", counters=False).port()
    port.at("hw_counters").write_all(values)
    metrics = exporter.dump(sysfs.flag)

    for family in ERRORS, CONGESTION:
        assert metrics.by(family, "type", device="rdma0", port=1) == {
            kind: sum(values[file] for file in sources.split())
            for kind, sources in families.get(family, {}).items() if kind
        }


@pytest.mark.parametrize("part", ["garbage", 2**64 - 2], ids=["unreadable", "overflowing"])
def test_a_sum_that_would_be_wrong_is_absent(exporter, sysfs, part):
    port = sysfs.add_device("mlx5_0", counters=False).port()
    port.at("hw_counters").write_all(
        {"packet_seq_err": 7, "implied_nak_seq_err": part, "out_of_buffer": 0}
    )

    assert exporter.dump(sysfs.flag).by(ERRORS, "type") == {"out_of_buffer": 0}
