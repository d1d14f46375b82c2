"""Where each adapter sits, the way from there to the root, its sensors, and idle cards."""

import errno

import pytest

MELLANOX, NVIDIA, INTEL, AMAZON, ASPEED = 0x15B3, 0x10DE, 0x8086, 0x1D0F, 0x1A03
ETHERNET, INFINIBAND, VGA, GPU = 0x0200, 0x0207, 0x0300, 0x0302

ROOT_PORT = "pci0000:10/0000:10:01.0"
SWITCH = f"{ROOT_PORT}/0000:11:00.0"
CARD = f"{SWITCH}/0000:12:00.0/0000:13:00.0"

# Nearest first: a grade, a GPU's place, and its NUMA node.
GPUS = [
    ("pix", f"{SWITCH}/0000:12:01.0/0000:f4:00.0", 0),
    ("pxb", f"{SWITCH}/0000:12:02.0/0000:15:00.0/0000:16:00.0/0000:e7:00.0", 0),
    ("phb", "pci0000:20/0000:20:01.0/0000:d1:00.0", 0),
    ("sys", "pci0000:90/0000:90:01.0/0000:91:00.0", 1),
]


@pytest.fixture
def card(sysfs):
    pci = sysfs.add_pci_function(CARD, MELLANOX, INFINIBAND, numa_node=0)
    return sysfs.add_device("mlx5_0", pci=pci, counters=False)


def subjects(metrics, check):
    return [sample.labels["subject"] for sample in metrics.select("rdma_finding", check=check)]


@pytest.mark.sanitized
@pytest.mark.parametrize("nearest", range(len(GPUS)), ids=[gpu[0] for gpu in GPUS])
def test_the_nearest_gpu_is_graded_in_nccls_words(exporter, sysfs, card, nearest):
    for _, place, numa_node in GPUS[nearest:]:
        sysfs.add_pci_function(place, NVIDIA, GPU, numa_node=numa_node)
    distance, place, _ = GPUS[nearest]

    assert exporter.dump(sysfs.flag).labels("rdma_device_placement_info") == {
        "device": "mlx5_0", "numa_node": "0", "parent": "",
        "gpu_pci_address": place.rpartition("/")[2], "gpu_distance": distance,
    }


def test_what_a_placement_lacks_is_empty(exporter, sysfs, card):
    sysfs.add_pci_function(GPUS[0][1], ASPEED, VGA)
    function = sysfs.add_device("mlx5_1", counters=False)
    function.pci.write("numa_node", -1)
    function.pci.link("physfn", card.pci)

    assert exporter.dump(sysfs.flag).labels("rdma_device_placement_info", device="mlx5_1") == {
        "device": "mlx5_1", "numa_node": "", "parent": "mlx5_0",
        "gpu_pci_address": "", "gpu_distance": "",
    }


@pytest.mark.sanitized
def test_pcie_errors_are_the_kernels_totals(exporter, sysfs, card):
    assert exporter.dump(sysfs.flag).select("rdma_device_pcie_errors_total") == []

    card.pci.write_all({
        "aer_dev_correctable": "RxErr 2\nBadTLP 3\nTOTAL_ERR_COR 4",
        "aer_dev_nonfatal": "Undefined 0\nTOTAL_ERR_NONFATAL 0",
        "aer_dev_fatal": "Undefined 1\nTOTAL_ERR_FATAL",
    })
    errors = exporter.dump(sysfs.flag).by("rdma_device_pcie_errors_total", "severity")
    assert errors == {"correctable": 4, "nonfatal": 0}


def test_a_link_above_the_slot_is_degraded_only_below_both_ends(exporter, sysfs, card):
    sysfs.at(f"devices/{SWITCH}").write_all({"current_link_width": 8, "max_link_width": 16})
    for width, found in (16, 1), (8, None):
        sysfs.write(f"devices/{ROOT_PORT}/max_link_width", width)
        metrics = exporter.dump(sysfs.flag)
        assert metrics.value("rdma_finding", check="pcie_degraded", device="mlx5_0") == found


@pytest.mark.sanitized
def test_only_rdma_cards_with_no_other_use_are_missing(exporter, sysfs, card):
    def add(bus, vendor, pci_class, **files):
        return sysfs.add_pci_function(f"pci0000:{bus}/0000:{bus}:00.0", vendor, pci_class, **files)

    add("a0", MELLANOX, INFINIBAND)
    add("a1", MELLANOX, ETHERNET).link("driver", "../../../bus/pci/drivers/mlx5_core")
    add("a2", AMAZON, ETHERNET, device="0xefa1")
    add("b0", INTEL, ETHERNET)
    add("b1", AMAZON, ETHERNET, device="0xec20")
    add("b2", MELLANOX, INFINIBAND, driver_override="vfio-pci")
    add("b3", MELLANOX, INFINIBAND).link("physfn", card.pci)
    add("b4", MELLANOX, INFINIBAND).mkdir("infiniband")

    missing = ["0000:a0:00.0", "0000:a1:00.0", "0000:a2:00.0"]
    assert subjects(exporter.dump(sysfs.flag), "adapter_missing") == missing
    metrics = exporter.dump(sysfs.flag, "--device.exclude=mlx5_0|0000:a0:")
    assert subjects(metrics, "adapter_missing") == missing[1:]


def add_sensors(card, files):
    chip = card.pci.at("hwmon/hwmon3")
    chip.write_all({"name": "mlx5", **files})
    return chip.path


@pytest.mark.sanitized
def test_temperatures_have_the_drivers_names_and_limits(exporter, sysfs, card):
    add_sensors(card, {
        "temp1_label": "asic", "temp1_input": 58125, "temp1_crit": 105000, "temp1_highest": 99000,
        "temp2_label": "Module0", "temp2_input": -2500, "temp2_crit": 0,
        "temp3_input": 61000, "temp3_max": 60000, "temp3_emergency": 115000,
        "temp10_label": "asic", "temp10_input": 47000, "temp10_max": 95000,
        # An empty cage, mlx5's figure for one degree below zero, and nonsense.
        "temp4_input": 0, "temp4_crit": 70000, "temp5_input": 8191000, "temp6_input": "hot",
    })
    metrics = exporter.dump(sysfs.flag)
    assert metrics.by("rdma_device_temperature_celsius", "sensor", device="mlx5_0") == {
        "asic": 58.125, "Module0": -2.5, "temp3": 61, "temp10": 47,
    }
    assert metrics.by("rdma_device_temperature_limit_celsius", "sensor") == {
        "asic": 105, "temp3": 115,
    }


def test_a_sensor_that_refuses_is_asked_less_and_less(exporter, faulty_sysfs):
    card = faulty_sysfs.add_device("mlx5_0", counters=False)
    chip = add_sensors(card, {"temp1_input": 50000, "temp2_input": 40000})
    faulty_sysfs.fail(chip / "temp2_input", errno.EIO)
    server = exporter.serve(faulty_sysfs.flag, "--collector.adapter.interval=20ms")

    def reads(sensor):
        return len(faulty_sysfs.reads(chip / f"{sensor}_input"))

    server.wait_until(lambda: reads("temp1") >= 20, "20 rounds")
    assert reads("temp2") < reads("temp1") / 2
    server.wait_for("rdma_device_temperature_celsius", 50)
    faulty_sysfs.heal()
    server.wait_for("rdma_device_temperature_celsius", 40, sensor="temp2")


@pytest.mark.sanitized
def test_virtual_functions_in_pods_and_guests_are_elsewhere(exporter, sysfs, card):
    def locations():
        return exporter.dump(sysfs.flag).by("rdma_device_virtual_functions", "location")

    def add(*directories, driver="mlx5_core"):
        number = len(list(card.pci.path.glob("virtfn*")))
        function = sysfs.add_pci_function(f"{CARD[:-1]}{number + 1}", MELLANOX, ETHERNET)
        function.link("physfn", card.pci)
        card.pci.link(f"virtfn{number}", function)
        if driver:
            function.link("driver", f"../../../bus/pci/drivers/{driver}")
        for directory in directories:
            function.mkdir(directory)

    assert locations() == {}
    card.pci.mkdir("net/eth0")
    add("infiniband/mlx5_1", "net/eth1")
    add(driver=None)
    add("infiniband/mlx5_2", "net")
    add("infiniband", "net")
    add(driver="vfio-pci")
    assert locations() == {"host": 2, "elsewhere": 3}

    # A container's own sysfs hides every interface, so a hidden one says nothing.
    (card.pci.path / "net/eth0").rmdir()
    assert locations() == {"host": 3, "elsewhere": 2}
