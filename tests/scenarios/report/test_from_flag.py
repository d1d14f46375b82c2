"""Working from a report: the server, flags that are given anew, and other versions' reports."""

import json

import pytest
from harness.doctor import UNKNOWN, Diagnosis
from harness.reports import conclusions, load, make_report, outline, refusal, rows_of, save
from harness.status_page import StatusPage


@pytest.mark.sanitized
def test_the_server_serves_a_report_and_touches_nothing(exporter, report, faulty_sysfs):
    faulty_sysfs.add_device("mlx4_7")
    source = save(exporter, {**report, "host": "gpu17"})
    server = exporter.serve(source, faulty_sysfs.flag, "--path.procfs=/nonexistent")

    for _ in range(2):
        assert server.scrape().series == exporter.dump(source).series
    assert server.scrape().value("rdma_finding", check="port_down", device="mlx5_1") == 1
    page = StatusPage(server)
    assert "gpu17" in page.source and "mlx5_1" in page.text("Findings")
    assert server.workers() == [] and faulty_sysfs.reads() == []


def test_collectors_are_chosen_among_what_the_report_has(exporter, report):
    source = save(exporter, report)
    server = exporter.serve(source)

    def collectors(metrics):
        samples = metrics.select("rdma_exporter_collector_success")
        return {sample.labels["collector"] for sample in samples}

    assert {"port", "task"} <= collectors(server.scrape())
    for metrics in (
        server.scrape("/metrics?collect[]=task"),
        exporter.dump(source, "--collector.disable-defaults", "--collector.task"),
    ):
        assert collectors(metrics) == {"task"} and metrics.select("rdma_port_state_id") == []
    assert "port" not in collectors(exporter.dump(source, "--no-collector.port"))
    assert server.get("/metrics?collect[]=fabric").status == 400
    assert server.workers() == []


def test_an_expectation_that_is_given_anew_replaces_only_its_own_flag(exporter, host):
    expectations = ["--subnet=a=mlx5", "--expect.rate=a=400", "--expect.active-ports=2"]
    source = f"--from={make_report(exporter, *host, *expectations)}"

    def unmet(*flags):
        return Diagnosis(exporter, *flags).faults.keys() & {"link_degraded", "too_few_ports"}

    assert unmet(source) == {"link_degraded", "too_few_ports"}
    assert unmet(source, "--expect.rate=200") == {"too_few_ports"}
    assert unmet(source, "--expect.active-ports=a=1") == {"link_degraded"}
    copy = make_report(exporter, source, "--expect.rate=200")
    assert unmet(f"--from={copy}") == {"too_few_ports"}
    assert '"b"' in refusal(exporter, "doctor", source, "--expect.rate=b=400")


def test_node_exporters_names_follow_the_report_unless_told_otherwise(exporter, host):
    source = f"--from={make_report(exporter, *host, '--compat.node-exporter')}"

    assert exporter.dump(source).matching("node_infiniband_.*") != {}
    assert exporter.dump(source, "--no-compat.node-exporter").matching("node_.*") == {}


def test_a_flag_that_comes_too_late_is_named_and_ignored(exporter, host):
    source = f"--from={make_report(exporter, *host, '--device.include=mlx5')}"
    result = exporter.run("dump", source, "--device.include=mlx5", "--device.exclude=mlx5_1")

    (line,) = result.stderr.splitlines()
    assert "--device.exclude=mlx5_1" in line
    assert (result.returncode, result.stdout) == (0, exporter.run("dump", source).stdout)


def test_a_report_can_come_through_a_pipe(exporter, host):
    path = make_report(exporter, *host)
    piped = Diagnosis(exporter, "--from=-", prefix=["sh", "-c", f'cat {path} | "$@"', "-"])

    assert conclusions(piped) == conclusions(Diagnosis(exporter, f"--from={path}"))


def test_the_layout_and_order_of_the_file_do_not_matter(exporter, report):
    expected = exporter.dump(save(exporter, report)).text
    for rows in report["tables"].values():
        rows[:] = 2 * rows[::-1]
    text = json.dumps(report, indent="\t", sort_keys=True).replace("\n", "\r\n")

    assert exporter.dump(save(exporter, text.encode("utf-8-sig"))).text == expected


@pytest.mark.sanitized
def test_unknown_tables_fields_and_flags_are_skipped(exporter, report):
    before = save(exporter, report)
    strange = {"format": 9, "tables": [{"device": {"value": [1.5, None]}}], "flags": {}}
    for _, row in rows_of(report):
        for value in row.values():
            if isinstance(value, dict):
                value["later"] = strange
        row.update(later=strange, later_list=[strange], later_text="x")
    report["tables"] = {"later": [strange], "later_object": strange, **report["tables"]}
    report["flags"].append("--expect.later=1")
    after = save(exporter, {"later": strange, **report})

    assert exporter.dump(after).text == exporter.dump(before).text
    assert conclusions(Diagnosis(exporter, after)) == conclusions(Diagnosis(exporter, before))


def test_without_any_one_table_nothing_new_is_found(exporter, report):
    def checks(diagnosis):
        return {finding["check"] for finding in diagnosis.findings}

    whole = Diagnosis(exporter, save(exporter, report))
    for table in report["tables"]:
        tables = {name: rows for name, rows in report["tables"].items() if name != table}
        partial = Diagnosis(exporter, save(exporter, {**report, "tables": tables}))

        assert checks(partial) <= checks(whole), table
        assert checks(whole) - checks(partial) <= partial.skipped.keys(), table


@pytest.mark.parametrize("lacking", ["table", "key", "collector"])
def test_without_its_table_a_check_is_skipped_and_not_passed(exporter, report, lacking):
    if lacking == "key":
        del report["tables"]["ports"][-1]["device"]
    elif lacking == "table":
        del report["tables"]["ports"]
    else:
        report["tables"] = {"jobs": []}
    source = save(exporter, report)

    for flag in source, f"--from={make_report(exporter, source)}":
        diagnosis = Diagnosis(exporter, flag)
        assert diagnosis.status == UNKNOWN and diagnosis.of("port_down") == []
        assert any("ports" in reason for reason in diagnosis.skipped["port_down"])


def test_a_field_that_one_row_lacks_is_unknown_there_and_kept_elsewhere(exporter, report):
    del report["tables"]["ports"][0]["state"]
    source = save(exporter, report)
    diagnosis = Diagnosis(exporter, source)

    assert exporter.dump(source).by("rdma_port_state_id", "device") == {"mlx5_1": 1}
    assert diagnosis.of("port_down")
    assert any("state" in reason for reason in diagnosis.skipped["port_down"])
    copy = make_report(exporter, source, "--anonymize")
    assert outline(Diagnosis(exporter, f"--from={copy}")) == outline(diagnosis)


def test_a_long_text_is_cut_and_a_later_versions_word_is_unknown(exporter, report):
    report["tables"]["devices"][0].update(node_desc="n" * 1000, function="quantum")
    device = load(make_report(exporter, save(exporter, report)))["tables"]["devices"][0]

    assert device["node_desc"] == "n" * 64
    assert device["function"] not in ("quantum", "physical")
