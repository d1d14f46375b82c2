"""What an adapter says of itself in sysfs, from its files to doctor's finding."""


def test_an_adapter_is_overheating_only_past_its_own_limit(diagnose, adapter):
    chip = adapter.pci.at("hwmon/hwmon0")
    chip.write_all({"temp1_label": "asic", "temp1_input": 104000, "temp1_crit": 105000})
    diagnose().assert_healthy()

    chip.write("temp1_input", 106500)
    finding = diagnose().only("overheating", "warning")
    assert finding["device"] == "mlx5_0" and "asic reads 106.5" in finding["summary"]

    chip.write("temp1_crit", 0)
    diagnose().assert_healthy()


def test_only_a_fatal_pcie_error_makes_an_adapter_unhealthy(diagnose, adapter):
    adapter.pci.write_all({
        "aer_dev_correctable": "TOTAL_ERR_COR 900",
        "aer_dev_fatal": "TOTAL_ERR_FATAL 0",
    })
    diagnose().assert_healthy("adapter_unhealthy")

    adapter.pci.write("aer_dev_fatal", "TOTAL_ERR_FATAL 1")
    assert "1 fatal error" in diagnose().only("adapter_unhealthy", "warning")["summary"]


def test_virtual_functions_in_pods_are_a_note(diagnose, sysfs, adapter):
    for number in range(8):
        function = sysfs.at(f"devices/pci0000:00/0000:00:00.0/0000:01:01.{number}")
        function.mkdir("infiniband")
        adapter.pci.link(f"virtfn{number}", function)

    diagnosis = diagnose()
    diagnosis.assert_healthy()
    assert "8 virtual functions are elsewhere" in str(diagnosis.notes)
