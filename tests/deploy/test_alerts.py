import re
import subprocess
from pathlib import Path

CASES = Path(__file__).with_name("alerts.yml")
SHIPPED = Path(__file__).parents[2] / "deploy/prometheus"


def test_each_alert_fires_when_it_should():
    for command in (("check", "config", SHIPPED / "prometheus.yml"), ("test", "rules", CASES)):
        result = subprocess.run(["promtool", *command], capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
    alerts = re.findall(r"alert: (\w+)", (SHIPPED / "alerts.yml").read_text())
    assert set(alerts) == set(re.findall(r"alertname: (\w+)", CASES.read_text()))
