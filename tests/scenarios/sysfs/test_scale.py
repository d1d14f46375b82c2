"""No cap that real machines reach."""

from harness.sysfs import ERROR_COUNTERS

FEW_DESCRIPTORS = ["prlimit", "--nofile=1024:1024"]


def scrapes_under_both_limits(exporter, sysfs):
    """Two each, since the second reads through the descriptors that the first has kept."""
    for prefix in [], FEW_DESCRIPTORS:
        server = exporter.serve(sysfs.flag, prefix=prefix)
        for _ in range(2):
            metrics = server.scrape()
            assert set(metrics.by("rdma_exporter_read_errors_total", "device").values()) == {0}
            yield metrics


def test_1024_devices(exporter, sysfs):
    wanted = {}
    for name in (f"mlx5_{number}" for number in range(1024)):
        port = sysfs.add_device(name, counters=False).port()
        wanted[name] = 4 * int(port.read("counters/port_xmit_data"))

    for metrics in scrapes_under_both_limits(exporter, sysfs):
        assert metrics.value("rdma_devices") == 1024
        assert metrics.by("rdma_port_transmitted_bytes_total", "device") == wanted


def test_255_ports_on_one_device(exporter, sysfs):
    device = sysfs.add_device("mlx5_0", ports=255)
    wanted = {str(n): int(device.port(n).read("hw_counters/np_cnp_sent")) for n in range(1, 256)}

    for metrics in scrapes_under_both_limits(exporter, sysfs):
        assert metrics.by("rdma_port_hw_np_cnp_sent_total", "port") == wanted
        assert len(metrics.select("rdma_port_errors_total")) == len(wanted) * len(ERROR_COUNTERS)


def test_reads_grow_linearly_with_devices(exporter, faulty_sysfs):
    def reads_with(count):
        for number in range(count):
            faulty_sysfs.add_device(f"of{count}_{number}", counters=False)
        before = len(faulty_sysfs.reads())
        exporter.dump(faulty_sysfs.flag, f"--device.include=^of{count}_")
        return len(faulty_sysfs.reads()) - before

    # A worker that takes over from a slow one reads a few files again.
    assert 0 < reads_with(32) / 32 <= 1.5 * reads_with(2) / 2
