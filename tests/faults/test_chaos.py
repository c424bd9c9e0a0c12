"""The chaos run of benchmarks/chaos.py, short and seeded."""

import json
import subprocess
import sys
from pathlib import Path

# How soon the backlog clears is measured by the full run, not on a machine that may be busy.
SHORT = "--labelers 8 --replicas 1 --think 0.15 --pause 0.4 --longest-freeze 1 --recovery 120"


def chaos(arguments):
    command = [sys.executable, "-m", "benchmarks.chaos", *SHORT.split(), *arguments.split()]
    result = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert result.stdout, result.stderr
    return result.returncode, json.loads(result.stdout)


def test_every_guarantee_holds_through_faults():
    code, result = chaos("--faults 12")
    assert (code, result["broken"]) == (0, [])
    assert result["total_faults"] >= 12
    assert result["acknowledged_answers"] > 0


def test_the_run_fails_where_a_guard_is_taken_away():
    # Timing decides which cuts hit an answer. It may be only a fifth, and one is enough.
    code, result = chaos("--faults 75 --pause 0.05 --only cut --without repeats")
    assert code == 1
    assert "repeated" in {line.partition(":")[0] for line in result["broken"]}
