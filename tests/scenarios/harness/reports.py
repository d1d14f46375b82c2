"""Reports, and the promise that a report is judged as its live machine was."""

import ipaddress
import json
import re
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .doctor import Diagnosis, with_short_window
from .paths import SCENARIOS

SAMPLES = SCENARIOS / "report/samples"
REFUSED = 64

TIMES = r".*_(age|duration|time|timestamp)_seconds"
GUID = r"0x[0-9a-f]{16}"

# A report has these where one dump has not, since they can take doctor's second look.
SECOND_LOOK = r"rdma_finding|rdma_(unidentified_)?stuck_tasks"

# A file that cannot be read fails again at the second look.
READ_ERRORS = "rdma_exporter_read_errors_total"

# These lists are kept apart from the tables' own marks, so that a wrong mark fails a test.
PRIVATE_FIELDS = (
    r"(.*_)?(node_desc|peer|command|workload|cgroup|serial|serial_number)|address|network"
)
KEPT_FIELDS = "device", "netdev", "driver"


def make_report(exporter, *flags, **options):
    """Run `report`, and return the path of a new file."""
    path = Path(tempfile.mkdtemp(dir=exporter.directory), "report.json")
    path.parent.chmod(0o777)
    result = exporter.run("report", f"--output={path}", *with_short_window(flags), **options)
    assert (result.returncode, result.stdout) == (0, ""), result.stderr
    return path


def load(path):
    return json.loads(path.read_bytes())


def save(exporter, content):
    """Write bytes as they are and anything else as JSON. Return the flag that reads the file."""
    if not isinstance(content, bytes):
        content = json.dumps(content).encode()
    with tempfile.NamedTemporaryFile(dir=exporter.directory, delete=False) as file:
        file.write(content)
    return f"--from={file.name}"


def refusal(exporter, *arguments, **options):
    """The one line with which a command refuses its input."""
    result = exporter.run(*arguments, **options)
    assert (result.returncode, result.stdout) == (REFUSED, ""), result.stderr
    (line,) = result.stderr.splitlines()
    return line


def rows_of(report):
    """Each row, with the name of its table."""
    return [(table, row) for table, rows in report["tables"].items() for row in rows]


def texts_of(value):
    """Every string in a JSON value, but for the keys of objects."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return {text for item in value for text in texts_of(item)}
    return {value} if isinstance(value, str) else set()


def is_address(text):
    try:
        ipaddress.ip_address(text)
    except ValueError:
        return False
    return True


def private_names(report):
    """The host names, descriptions, GUIDs, addresses, commands and jobs in a report."""
    names, kept = {report["host"]}, {""}
    for table, row in rows_of(report):
        for field, value in row.items():
            if not isinstance(value, str):
                continue
            if field in KEPT_FIELDS or row.get("kind") == "kernel":
                kept.add(value)
            elif re.fullmatch(PRIVATE_FIELDS, field) or (table, field) == ("node_names", "name"):
                names.add(value)
            elif is_address(value) and field != "firmware_version":
                names.add(value)
    hosts = {name.split(" ")[0] for name in names if name.count(" ") == 1}
    guids = set(re.findall(GUID, json.dumps(report))) - {f"0x{0:016x}"}
    return (names | hosts | guids | {guid[2:] for guid in guids}) - kept


def assert_hidden(names, report):
    text = "\n".join(texts_of(report))
    for name in names:
        # A job's number is also a part of many a version, time and PCI address.
        neighbour = r"[\w.:-]" if name.isdigit() else r"[\w-]"
        found = re.search(rf".*(?<!{neighbour}){re.escape(name)}(?!{neighbour}).*", text)
        assert not found, f"{name!r} is in the anonymous report, in {found[0]!r}"


def conclusions(diagnosis):
    """All that doctor says, less how many seconds anything has lasted."""
    said = json.dumps([diagnosis.status, diagnosis.findings, diagnosis.skipped])
    return json.loads(re.sub(r"\b[0-9.]+ (s|ms|seconds?)\b", "a while", said))


def outline(diagnosis):
    """What anonymizing must not change."""
    findings = Counter((finding["check"], finding["severity"]) for finding in diagnosis.findings)
    return diagnosis.status, findings, set(diagnosis.skipped)


def facts(metrics, moving):
    """The series. Of times, and of those that match `moving`, only the labels count."""
    unsteady = metrics.matching(f"{TIMES}|{moving}")
    return {key: None if key in unsteady else value for key, value in metrics.series.items()}


class Evidence:
    """A live diagnosis, a live dump, a report and an anonymous report of one steady machine.

    Options are those of Program.run. With at_once the four runs wait out their timeouts together.
    """

    def __init__(self, exporter, *flags, at_once=False, **options):
        self.exporter = exporter
        dump_flags = [flag for flag in flags if not flag.startswith("--peer=")]
        with ThreadPoolExecutor(4 if at_once else 1) as pool:
            runs = [
                pool.submit(Diagnosis, exporter, *flags, **options),
                pool.submit(exporter.dump, *dump_flags, **options),
                pool.submit(make_report, exporter, *flags, **options),
                pool.submit(make_report, exporter, "--anonymize", *flags, **options),
            ]
        self.diagnosis, self.metrics, self.report, self.anonymous = (run.result() for run in runs)

    def assert_faithful(self, names=(), moving=""):
        """Call this once the machine is gone.

        `names` must be in the report and not in the anonymous one, besides those that are found by
        their fields. `moving` matches the series whose values change from one run to the next.
        """
        replayed = Diagnosis(self.exporter, f"--from={self.report}")
        assert conclusions(replayed) == conclusions(self.diagnosis)
        self._assert_same_series(moving)

        report = load(self.report)
        assert not report["anonymized"]
        assert [name for name in names if name not in self.report.read_text()] == []
        names = {*names, *private_names(report), str(self.exporter.directory.parent)}
        later = make_report(self.exporter, f"--from={self.report}", "--anonymize")
        for path in self.anonymous, later:
            assert outline(Diagnosis(self.exporter, f"--from={path}")) == outline(self.diagnosis)
            assert load(path)["anonymized"]
            assert_hidden(names, load(path))

    def _assert_same_series(self, moving):
        replayed = self.exporter.dump(f"--from={self.report}")
        live, saved = facts(self.metrics, moving), facts(replayed, moving)
        for name, labels in replayed.matching(SECOND_LOOK).keys() - live.keys():
            del saved[name, labels]
            if name == "rdma_finding":
                assert self.diagnosis.of(dict(labels)["check"]), labels
        for key, once in self.metrics.matching(READ_ERRORS).items():
            assert once <= replayed.series[key] <= 2 * once, key
            saved[key] = live[key]
        assert saved == live
