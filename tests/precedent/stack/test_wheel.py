"""The built wheel is the whole product, away from the checkout."""

import subprocess
import sys
import zipfile

from tests.live import ROOT, clean_environment

PACKAGES = ["accounts", "foundation", "incidents", "memory", "precedent"]
# In the checkout -> in the wheel.
PLACES = {
    **{package: package for package in PACKAGES},
    "client/precedent_client": "precedent_client",
    "templates": "precedent/templates",
    "static": "precedent/static",
}
FIND_ASSETS = """
import django
django.setup()
from django.contrib.staticfiles import finders
from django.template.loader import get_template
print(get_template("base.html").origin.name, finders.find("css/app.css"), sep="\\n")
"""


def test_the_wheel_has_every_file_and_finds_its_assets(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    [wheel] = tmp_path.glob("precedent_oncall-*.whl")
    site = tmp_path / "site"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)

    missing = [
        path
        for source, place in PLACES.items()
        for path in (ROOT / source).rglob("[!.]*.*")
        if path.suffix != ".pyc" and not (site / place / path.relative_to(ROOT / source)).exists()
    ]
    assert not missing
    assert list(site.glob("*.dist-info/licenses/LICENSE"))

    environment = clean_environment(
        PYTHONPATH=str(site), DJANGO_SETTINGS_MODULE="precedent.settings"
    )
    found = subprocess.check_output(
        [sys.executable, "-c", FIND_ASSETS], cwd=tmp_path, env=environment, text=True
    )
    assert found.splitlines() == [
        str(site / "precedent/templates/base.html"),
        str(site / "precedent/static/css/app.css"),
    ]
