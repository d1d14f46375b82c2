"""Write the Grafana dashboards, into deploy/grafana or the given directory."""

import argparse
import json
from pathlib import Path

from .fabric import fabric
from .job import job
from .node import node
from .overview import overview
from .roce import roce
from .subnet_managers import subnet_managers
from .switch import switch


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, nargs="?", default=Path(__file__).parents[1])
    directory = parser.parse_args().directory
    for one in overview(), node(), job(), roce(), fabric(), switch(), subnet_managers():
        text = json.dumps(one, indent=2, ensure_ascii=False)
        (directory / f"{one['uid']}.json").write_text(f"{text}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
