import shutil

from pirlib.authoring.legacy_checking import check_legacy_table
from pirlib.targets.releases import SHIPPED, Releases, shipped_releases


def test_the_shipped_table_fills_every_signature():
    assert list(check_legacy_table(shipped_releases())) == []


def test_a_name_that_leads_nowhere_is_found(tmp_path):
    catalog = shutil.copytree(SHIPPED, tmp_path / "catalog")
    amendments = catalog / "legacy" / "amendments.yaml"
    amendments.write_text(amendments.read_text().replace("  increment:", "  incremnet:"))

    assert list(check_legacy_table(Releases(catalog))) == [
        "legacy: incremnet is named, but is not in operators.json",
        "legacy: increment has nothing for value of increment",
    ]
