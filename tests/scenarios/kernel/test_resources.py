"""The resource collector on Soft-RoCE, without privilege."""

import re

from harness import processes
from harness.paths import RIGS
from harness.soft_roce import ADDRESS, PATIENT, gid_index, rdma_resources, shell
from harness.waiting import wait_until


def test_resources_equal_those_of_the_rdma_tool(rxe, exporter, background):
    idle = rdma_resources("rxe0")
    server = exporter.serve(*PATIENT, unprivileged=True)
    background(RIGS / "hold_resources", "rxe0", "qp", 137).wait_for_output("137 qp, ok\nready")
    background("rping", "-s", "-a", ADDRESS)
    wait_until(lambda: "LISTEN" in shell("rdma res show cm_id"), "the listener")

    def check(metrics):
        assert metrics.by("rdma_resources", "type", device="rxe0") == rdma_resources("rxe0")

    metrics = server.eventually(check)
    assert processes.status(server.pid)["Uid"].split() == [str(processes.NOBODY)] * 4
    assert metrics.value("rdma_resources", type="qp") == idle["qp"] + 137
    assert metrics.value("rdma_resources", type="cm_id") == 1


def test_limits_are_read_and_no_context_is_kept(rxe, exporter):
    server = exporter.serve(*PATIENT, unprivileged=True)
    limits = server.scrape().by("rdma_resource_limit", "type", device="rxe0")

    stated = dict(re.findall(r"max_(qp|cq|mr|pd|srq):\s+(\d+)", shell("ibv_devinfo -v -d rxe0")))
    assert limits == {name: int(value) for name, value in stated.items()} != {}
    assert rdma_resources("rxe0")["ctx"] == 0
    held = [file for pid in server.workers() for file in processes.open_files(pid)]
    assert held and not any(file.startswith("/dev/infiniband/") for file in held)


def test_counts_need_no_verbs_device(rxe, exporter):
    shell("chmod 600 /dev/infiniband/uverbs*")
    metrics = exporter.dump(*PATIENT, unprivileged=True)

    assert metrics.value("rdma_resources", type="qp") == 1
    assert metrics.select("rdma_resource_limit") == []
    unavailable = metrics.by("rdma_exporter_collector_unavailable", "reason", collector="resource")
    assert unavailable == {"no_verbs": 1}


def test_a_device_is_deleted_without_delay_and_comes_back(rxe, exporter):
    def check_present(name):
        def check(metrics):
            assert metrics.by("rdma_port_state_id", "device") == {name: 4}
            assert metrics.by("rdma_resources", "device", type="qp") == {name: 1}
            assert metrics.value("rdma_resource_limit", device=name, type="qp")

        server.eventually(check)

    server = exporter.serve(*PATIENT, "--collector.address.interval=3s", unprivileged=True)
    check_present("rxe0")
    server.wait_for("rdma_port_gid_index", gid_index("rxe0", ADDRESS))

    # A held context would block this for as long as the exporter runs.
    shell("rdma link delete rxe0", timeout=20)
    metrics = server.scrape()
    assert metrics.value("rdma_devices") == 0
    assert metrics.matching("rdma_(port(?!_gid_index)|resource).*") == {}
    # The GID table is read on a timer, so its series goes with the next round.
    server.wait_for("rdma_port_gid_index", None)

    rxe.add()
    check_present("rxe0")

    shell("rdma link delete rxe0", timeout=20)
    rxe.add()
    assert server.scrape().value("rdma_port_state_id") == 4

    shell("rdma dev set rxe0 name renamed0")
    check_present("renamed0")
