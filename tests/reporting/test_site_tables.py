from settlement_gui.domain.items import Item
from settlement_gui.domain.limits import ControlValue
from settlement_gui.storage.project import Project
from settlement_gui.workflows import reports
from settlement_gui.workflows.site_workbook import site_tables
from tests.sites import contents, day, site, stored


def test_the_site_workbook_reads_back(simulated, tmp_path, settlement):
    reports.write_tables(site_tables(simulated), tmp_path / "site.xlsx")
    settlement("import", tmp_path / "again.pitproj", tmp_path / "site.xlsx")
    again = Project(tmp_path / "again.pitproj").snapshot()
    assert again.pits == simulated.pits
    assert again.points == simulated.points
    assert again.log == simulated.log
    assert [row[:5] for row in contents(again)[2]] == [row[:5] for row in contents(simulated)[2]]


def test_the_site_workbook_carries_the_limit_in_force(tmp_path, settlement):
    limits = [ControlValue(Item.GROUND, total=30), ControlValue(Item.GROUND, start=day(1), total=20)]
    made = site({"P1": [-1, -25]}, control_values=limits)
    reports.write_tables(site_tables(made), tmp_path / "site.xlsx")
    project = stored(made, tmp_path / "same.pitproj")
    for path in (project.path, tmp_path / "new.pitproj"):
        settlement("import", path, tmp_path / "site.xlsx")
        assert "limit of 20 mm" in settlement("alerts", path).out
    assert len(project.snapshot().control_values) == 2
    assert "looser control values" in settlement("limits", path, "--item", "ground", "--total", 15).err


def test_an_export_of_awkward_names_imports_unchanged(tmp_path, settlement):
    path = stored(
        site({name: [-1, -2, -40] for name in ("=1+1", "<b>A&B</b>", "#N/A")}), tmp_path / "site.pitproj"
    ).path
    exported = settlement("export", path)
    assert {row["point"] for row in exported.rows} == {"'=1+1", "<b>A&B</b>", "#N/A"}
    (tmp_path / "export.csv").write_text(exported.out, encoding="utf-8")
    assert "0 new, 0 revised, 9 unchanged" in settlement("import", path, tmp_path / "export.csv").out
