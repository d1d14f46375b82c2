"""The PCI tree: where each adapter sits, the way from there to the root, and idle cards."""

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
