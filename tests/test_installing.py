import json
import os
import subprocess
import sys
import zipfile

from tests.conftest import ROOT


def test_the_wheel_holds_the_dashboard_and_works_outside_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site := tmp_path / "site")
    for file in (
        "dashboard/.streamlit/config.toml",
        "reports/templates/report.html",
        "starters/toxic-to-neutral/card.json",
    ):
        assert (site / "stylevis" / file).is_file()
    code = """
import json
from streamlit.testing.v1 import AppTest
from stylevis import paths
app = AppTest.from_string("import runpy, stylevis.paths as p; runpy.run_path(str(p.dashboard() / 'app.py'))['main']()")
app.run(timeout=120)
names = [app.title[0].value, *app.selectbox[0].options]
print(json.dumps([str(paths.dashboard()), [error.message for error in app.exception], names]))
"""
    printed = subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}
    )
    assert json.loads(printed) == [str(site / "stylevis" / "dashboard"), [], ["Overview", "bible"]]
