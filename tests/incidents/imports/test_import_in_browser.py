from playwright.sync_api import expect

from tests.browsing import assert_accessible
from tests.incidents.imports import samples

TABLE = "Date,What broke,Cure\n03/04/2024,Mail queue stuck,Rotated the spool\n"


def test_import_a_zip_correct_it_and_recall_from_it(open_page, live, live_project, tmp_path):
    files = {"checkout.docx": samples.as_docx(), "log.csv": TABLE, "scan.pdf": samples.as_pdf([])}
    (archive := tmp_path / "history.zip").write_bytes(samples.as_zip(files))
    page = open_page(live.new_member(live_project))
    home = f"/p/{live_project.slug}/"
    page.goto(f"{home}imports/")
    page.set_input_files("[name=file]", archive)
    page.get_by_role("button", name="Preview").click()

    expect(page.get_by_text("Run it through OCR")).to_be_visible(timeout=30_000)
    page.get_by_label("Cure").select_option("gotcha")
    page.get_by_role("button", name="Day first").click()
    expect(page.get_by_role("row", name="Mail queue stuck")).to_contain_text("3 Apr 2024")
    expect(page.get_by_label("Cure")).to_have_value("gotcha")
    page.get_by_label("Service, for rows").fill("mailer")
    page.get_by_label("Service, for rows").press("Enter")
    expect(page.get_by_role("row", name="Mail queue stuck")).to_contain_text("mailer")
    assert_accessible(page)
    page.get_by_role("link", name=samples.TITLE).click()
    page.get_by_label("Title").fill("Ledger pool exhausted")
    assert_accessible(page)
    page.get_by_role("button", name="Save to the preview").click()
    assert not live_project.api.get("/api/v1/incidents/").json()["count"]
    page.get_by_label("Cure").select_option("fix")
    page.get_by_role("button", name="Confirm import").click()
    expect(page.get_by_role("button", name="Undo import")).to_be_visible(timeout=30_000)
    report = page.url

    live.settle()
    page.goto(home)
    page.locator("#q").fill("card payments hang, then fail with 504")
    expect(page.get_by_text(samples.PARTS["Resolution"]).first).to_be_visible(timeout=30_000)
    expect(page.get_by_role("link", name="Ledger pool exhausted").first).to_be_visible()

    page.goto(f"{home}export/")
    with page.expect_download() as download:
        page.get_by_role("link", name="Facts CSV").click()
    assert '"fix","Rotated the spool"' in download.value.path().read_text("utf-8-sig")

    page.goto(f"{home}imports/")
    page.set_input_files("[name=file]", archive)
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("link", name="2 unchanged")).to_be_visible(timeout=30_000)
    expect(page.get_by_text("As chosen in an earlier import")).to_contain_text("“Cure” is fix")
    expect(page.get_by_role("row", name="Ledger pool exhausted")).to_contain_text("Kept as")

    page.goto(report)
    page.get_by_role("button", name="Undo import").click()
    page.locator("#confirm [value=yes]").click()
    expect(page.get_by_text("This import was undone")).to_be_visible(timeout=30_000)
    assert not live_project.api.get("/api/v1/incidents/").json()["count"]
