"""A report of another day, pit or form neither replaces readings nor splits a series without a word."""

import pytest

from tests.importing.files import expected, readings, save, settlement

TOTALS = "点号|累计(mm)"
FIRST = f"{TOTALS}\nA1|-14.8\nA2|-17.3"
HELD = "ground 2021-06-02: A1=-14.8, A2=-17.3"


@pytest.fixture
def send(folder, project):
    def send(when, table, *options, title="地表沉降监测日报表", name=None):
        name = name or "r" * (len(list(folder.iterdir())) + 1)
        path = save(folder / f"{name}.xlsx", f"{title}\n监测日期：2021-{when}\n{table}")
        return settlement("import", project, path, *options)

    return send


@pytest.mark.parametrize("stale", ["06-02", "05-03"])
def test_previous_totals_show_that_a_date_is_stale(stale, send, project):
    send("06-02", FIRST)

    outcome = send(stale, "点号|上次累计(mm)|累计(mm)\nA1|-14.8|-15.1\nA2|-17.3|-17.7")

    assert "its previous totals are the project's of 2021-06-02" in outcome.err
    assert readings(project) == expected(HELD)


@pytest.mark.parametrize("name", ["6月3日日报", "日报6.3", "日报0603", "日报210603", "Daily 3 June"])
def test_a_short_date_in_the_files_name_shows_it_too(name, send, project):
    send("06-02", FIRST)

    outcome = send("06-02", f"{TOTALS}\nA1|-15.1\nA2|-17.7", name=name)

    assert "named for 2021-06-03" in outcome.err
    assert readings(project) == expected(HELD)


def test_another_pits_report_is_no_reissue(send, project):
    send("06-02", FIRST, title="A区地表沉降日报")

    outcome = send("06-02", f"{TOTALS}\nA1|-2.2\nA2|-3.2", title="B区地表沉降日报")

    assert "--pit" in outcome.err
    assert readings(project) == expected(HELD)


@pytest.mark.parametrize(
    ("title", "is_doubted"), [("地表沉降监测日报表", True), ("地表沉降日报(更正)", False)]
)
def test_a_reissue_may_change_every_reading(title, is_doubted, send, project):
    send("06-02", FIRST)

    outcome = send("06-02", f"{TOTALS}\nA1|-15.8\nA2|-18.3", title=title)

    assert ("Every reading differs" in outcome.err) == is_doubted
    assert readings(project) == expected("ground 2021-06-02: A1=-15.8, A2=-18.3")


def test_a_correction_with_no_time_revises_the_days_survey(send, project):
    send("06-02 09:00", FIRST)

    send("06-02", f"{TOTALS}\nA1|-4.8\nA2|-17.3", title="地表沉降日报(更正)")

    assert readings(project) == expected("ground 2021-06-02 09:00: A1=-4.8, A2=-17.3")


def test_a_summarys_word_does_not_erase_an_earlier_reading(send, folder, project):
    send("06-02", FIRST)
    summary = "地表沉降累计汇总表(mm)\n点号|2021-06-02|2021-06-03\nA1|-14.8|-15\nA2|破坏|破坏"

    outcome = settlement("import", project, save(folder / "summary.xlsx", summary))

    assert "The reading stands" in outcome.err
    assert readings(project) == expected(f"{HELD}\nground 2021-06-03: A1=-15, A2=destroyed")


def test_one_point_that_starts_again_near_zero_waits(send, project):
    send("06-02", FIRST)
    restarted = f"{TOTALS}\nA1|-15.1\nA2|-0.4"

    assert send("06-03", restarted).status == 2
    send("06-03", restarted, "--carry-on")

    assert readings(project) == expected(f"{HELD}\nground 2021-06-03: A1=-15.1, A2=-17.7")
    assert "reverse the correction" in send("06-04", f"{TOTALS}\nA1|-15.2\nA2|-17.9").err


def test_the_reading_after_a_spike_is_no_restart(send):
    send("06-01", f"{TOTALS}\nA1|-1.1")
    send("06-02", f"{TOTALS}\nA1|-18")

    assert send("06-03", f"{TOTALS}\nA1|-1.2").status == 0


def test_a_hole_that_is_zeroed_again_waits(send, project):
    title = "CX1深层水平位移"
    send("06-02", "深度(m)|累计(mm)\n1|13.5\n2|14.5", title=title)
    zeroed = "深度(m)|累计(mm)\n1|0.1\n2|0.2"

    assert send("06-03", zeroed, title=title).status == 2
    assert 0.1 not in readings(project).values()
    assert send("06-03", zeroed, "--as-written", title=title).status == 0
    assert 0.1 in readings(project).values()


def test_a_form_that_loses_its_unit_is_asked(send):
    send("06-02", "点号|轴力(t)\nZL1|153", title="支撑轴力日报")

    assert "--unit" in send("06-03", "点号|轴力\nZL1|156", title="支撑轴力日报").err


@pytest.mark.parametrize(
    ("first", "later"), [("1号基坑", "1#基坑"), ("1号基坑", "一号"), ("Shaft 1", "SHAFT-1")]
)
def test_a_pit_may_be_spelled_otherwise(first, later, send, project):
    send("06-02", f"基坑：{first}\n{FIRST}")
    send("06-03", f"基坑：{later}\n{FIRST}")

    assert {key[0] for key in readings(project)} == {first}


def test_a_flag_of_alarm_is_no_part_of_a_name(send, project):
    send("06-02", FIRST)
    send("06-03", f"{TOTALS}\nA1▲|-15\nA2（报警）|-18")

    assert readings(project) == expected(f"{HELD}\nground 2021-06-03: A1=-15, A2=-18")


@pytest.mark.parametrize(
    ("table", "title", "warning"),
    [
        (f"{TOTALS}\nA1|-15\nA2(新)|-18", "地表沉降日报", "A2(新) ≈ A2"),
        (FIRST, "管线沉降日报", "in another pit or of another item: A1, A2"),
        (f"基坑：东坑\n{FIRST}", "地表沉降日报", "in another pit or of another item: A1, A2"),
    ],
)
def test_a_series_that_may_have_split_is_named(table, title, warning, send):
    send("06-02", FIRST)

    assert warning in send("06-03", table, title=title).err


def test_a_corrected_summary_may_withdraw_a_reading(send, folder, project):
    send("06-02", FIRST)
    summary = "地表沉降累计汇总表(mm)\n点号|2021-06-02|2021-06-03\nA2|压盖|-17.5"

    settlement("import", project, save(folder / "汇总（更正）.xlsx", summary))

    assert readings(project) == expected(
        "ground 2021-06-02: A1=-14.8, A2=blocked\nground 2021-06-03: A2=-17.5"
    )
