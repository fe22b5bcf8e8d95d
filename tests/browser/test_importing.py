from tests.support.importing import asked


def test_a_lead_adopts_a_file_and_imports_its_edit_without_javascript(
    served, browse, project, tmp_path
):
    page = browse(served, "lena", java_script_enabled=False)
    file = tmp_path / "AGENTS.md"
    for hours, button in [(24, "Adopt"), (2, "Import")]:
        file.write_text(f"- Be kind\n- Mail goes out after {hours} hours")
        page.goto("/p/orchard/import/")
        page.get_by_label("File or zip").set_input_files(file)
        page.get_by_label("Adopt it").set_checked(button == "Adopt")
        page.get_by_role("button", name="Preview").click()
        page.get_by_role("button", name=button).click()
        page.get_by_role("heading", name=f"{button}ed AGENTS.md").wait_for()
    assert page.locator("ins").inner_text() == "2"
    assert asked(project) == [
        ("replace", ["Mail goes out after 24 hours"], "Mail goes out after 2 hours")
    ]
