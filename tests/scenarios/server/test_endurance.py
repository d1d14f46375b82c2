"""Memory and descriptors stay flat."""

import gzip
import itertools
from concurrent.futures import ThreadPoolExecutor

from harness.leaks import SLACK

# The timers run only at the start, so that their workers are at rest whenever they are measured.
TIMERS = "address", "adapter", "ethernet", "task", "connection", "sm"
NO_TIMERS = [f"--collector.{name}.interval=60m" for name in TIMERS]


def test_5000_scrapes_from_16_clients(exporter, sysfs, leaks):
    sysfs.add_device("mlx5_0")
    server = exporter.serve(sysfs.flag, *NO_TIMERS, env=leaks.env())
    server.scrape()

    def scrape(number):
        response = server.get("/metrics", {"Accept-Encoding": ("gzip", "identity")[number % 2]})
        body = gzip.decompress(response.body) if number % 2 == 0 else response.body
        assert response.status == 200 and b'rdma_port_state_id{device="mlx5_0",port="1"} 4' in body

    def work(count):
        with ThreadPoolExecutor(16) as pool:
            list(pool.map(scrape, range(count)))

    # The allocator keeps what the busiest moment took, and how many clients meet is chance. The
    # heap keeps its usual slack, and a page that is lost at every fourth scrape still shows.
    slack = SLACK._replace(resident_kib=4096)
    leaks.assert_flat(server, work, warm_up=1000, rounds=5000, slack=slack)


def test_200_rounds_of_devices_coming_and_going(exporter, sysfs, leaks):
    sysfs.add_device("mlx5_0", counters=False)
    server = exporter.serve(sysfs.flag, *NO_TIMERS, env=leaks.env())
    names = (f"mlx5_{number}" for number in itertools.count(1))

    def work(count):
        for name in itertools.islice(names, count):
            sysfs.add_device(name)
            assert server.scrape().value("rdma_port_state_id", device=name) == 4
            sysfs.remove_device(name)
            assert server.scrape().matching(".*", device=name) == {}

    leaks.assert_flat(server, work, warm_up=20, rounds=200)
