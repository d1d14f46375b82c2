"""What `ethtool -S` shows for four drivers, and the series that it should become.

The names are those of the drivers' sources in Linux 6.12. The values are invented.
"""

import re
from decimal import Decimal

from .soft_roce import shell

DIRECTIONS = {"rx": "received", "tx": "transmitted"}
D, N = "(?P<direction>rx|tx)", "(?P<priority>[0-7])"
FRAMES, SECONDS, STORMS = "pause_frames_total", "pause_seconds_total", "pause_storms_total"
BYTES, ERRORS = "priority_bytes_total", "ethernet_errors_total"
GLOBAL = {"priority": "global"}

# For each driver: the pattern of a statistic, its series after rdma_port_, and further labels.
MEANINGS = {
    "mlx5_core": [
        (f"{D}_prio{N}_pause", FRAMES, {}),
        (f"{D}_prio{N}_pause_duration", SECONDS, {}),
        (f"{D}_global_pause", FRAMES, GLOBAL),
        (f"{D}_global_pause_duration", SECONDS, GLOBAL),
        ("tx_pause_storm_(warning|error)_events", STORMS, {}),
        (f"{D}_prio{N}_bytes", BYTES, {}),
        (f"rx_prio{N}_discards", "priority_discards_total", {}),
        ("rx_crc_errors_phy", ERRORS, {"type": "crc"}),
        ("rx_pcs_symbol_err_phy", ERRORS, {"type": "symbol"}),
        ("rx_discards_phy", ERRORS, {"type": "received_discards"}),
        ("tx_discards_phy", ERRORS, {"type": "transmitted_discards"}),
        ("link_down_events_phy", ERRORS, {"type": "link_down"}),
        ("rx_corrected_bits_phy", "fec_corrected_bit_errors_total", {}),
    ],
    "bnxt_en": [
        (f"{D}_pfc_ena_frames_pri{N}", FRAMES, {}),
        (f"pfc_pri{N}_{D}_duration_us", SECONDS, {}),
        (f"{D}_pause_frames", FRAMES, GLOBAL),
        ("continuous(_roce)?_pause_events", STORMS, {}),
        (f"{D}_bytes_pri{N}", BYTES, {}),
        ("rx_fcs_err_frames", ERRORS, {"type": "crc"}),
        ("rx_pcs_symbol_err", ERRORS, {"type": "symbol"}),
        ("rx_stat_discard", ERRORS, {"type": "received_discards"}),
        ("tx_stat_discard", ERRORS, {"type": "transmitted_discards"}),
        ("link_down_events", ERRORS, {"type": "link_down"}),
        ("rx_corrected_bits", "fec_corrected_bit_errors_total", {}),
        ("rx_fec_uncorrectable_blocks", "fec_uncorrectable_blocks_total", {}),
    ],
    "ice": [
        (f"{D}_priority_{N}_xoff.nic", FRAMES, {}),
        (f"link_xoff_{D}.nic", FRAMES, GLOBAL),
        ("rx_crc_errors.nic", ERRORS, {"type": "crc"}),
        ("rx_dropped.nic", ERRORS, {"type": "received_discards"}),
    ],
    "ionic": [
        (f"{D}_pripause_{N}_1us_count", SECONDS, {}),
        (f"frames_{D}_pause", FRAMES, GLOBAL),
        ("(?P<direction>rx)_pause_1us_count", SECONDS, GLOBAL),
        ("frames_rx_bad_fcs", ERRORS, {"type": "crc"}),
        ("frames_rx_dropped", ERRORS, {"type": "received_discards"}),
    ],
}

# With PFC on priority 3. D stands for each direction and N for each priority. Names that are not
# exported, and resemble some that are, are among them.
NAMES = {
    "mlx5_core": """
        D_packets D_bytes rx_crc_errors_phy rx_symbol_err_phy D_pause_ctrl_phy D_discards_phy
        link_down_events_phy rx_pcs_symbol_err_phy rx_corrected_bits_phy rx_err_lane_0_phy
        D_prioN_bytes D_prioN_packets rx_prioN_discards rx_prioN_buf_discard
        rx_prio3_pause_transition D_prio3_pause_duration D_prio3_pause
        tx_pause_storm_warning_events tx_pause_storm_error_events D0_bytes
    """,
    "bnxt_en": """
        rx_total_discard_pkts D_fcs_err_frames D_pause_frames D_pfc_frames D_pfc_ena_frames_priN
        D_stat_discard link_down_events continuous_pause_events resume_pause_events
        continuous_roce_pause_events pfc_priN_D_duration_us pfc_priN_D_transitions
        rx_pcs_symbol_err rx_corrected_bits rx_discard_packets_cosN rx_fec_corrected_blocks
        rx_fec_uncorrectable_blocks D_bytes_priN D_packets_priN
    """,
    "ice": """
        rx_dropped link_xon_D.nic link_xoff_D.nic tx_dropped_link_down.nic rx_dropped.nic
        rx_crc_errors.nic D_priority_N_xon.nic D_priority_N_xoff.nic
    """,
    "ionic": """
        frames_rx_bad_fcs frames_rx_bad_all frames_D_pripause frames_D_pause frames_rx_dropped
        frames_D_pri_N D_pripause_N_1us_count rx_pause_1us_count
    """,
}

COUNTERS = "rdma_port_(pause_.*|priority_.*|ethernet_errors_total|fec_.*_total)"


def invented(driver):
    """Each statistic has a value of its own, too large for a double to hold."""
    names = dict.fromkeys(
        pattern.replace("D", direction).replace("N", str(priority))
        for pattern in NAMES[driver].split()
        for priority in range(8)
        for direction in DIRECTIONS
    )
    return {name: 2**60 + 1001 * number for number, name in enumerate(names)}


def shown_by_ethtool(interface):
    lines = shell(f"ethtool -S {interface}").splitlines()[1:]
    pairs = (line.rpartition(":") for line in lines)
    return {name.strip(): int(value) for name, _, value in pairs}


def expected_series(driver, statistics, with_pfc, **port):
    """In the form of Metrics.matching(COUNTERS). `port` has the labels that they all share."""
    series = {}
    for pattern, family, fixed in MEANINGS.get(driver, []):
        for name, value in statistics.items():
            match = re.fullmatch(pattern, name)
            if not match:
                continue
            labels = {**port, **fixed, **match.groupdict()}
            if "direction" in labels:
                labels["direction"] = DIRECTIONS[labels["direction"]]
            key = f"rdma_port_{family}", frozenset(labels.items())
            amount = Decimal(value) / 10**6 if family == SECONDS else value
            series[key] = series.get(key, 0) + amount

    byte_counts = {key: dict(key[1])["priority"] for key in series if key[0].endswith(BYTES)}
    in_use = {str(priority) for priority in with_pfc}
    in_use |= {priority for key, priority in byte_counts.items() if series[key]}
    idle = [key for key, priority in byte_counts.items() if priority not in in_use]
    return {key: value for key, value in series.items() if key not in idle}
