from scripts import write_settings


def test_the_settings_reference_is_current():
    stored = write_settings.PAGE.read_text(encoding="utf-8")
    assert stored == write_settings.page(), "Run `python -m scripts.write_settings`."
