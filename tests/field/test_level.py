"""`settlement level`, on files as the instruments write them."""

import random

import pytest
from pytest import approx

from settlement_gui.domain.jobs import Refusal
from settlement_gui.field.levelling.closure import level
from settlement_gui.field.levelling.marks import Book
from settlement_gui.field.levelling.standards import DEFAULT_STANDARD
from settlement_gui.field.raw import raw_file
from tests.field.instruments import Run, dini, gsi_rows, loop, m5_row, m5_rows, table, written

MARKS = [("DB1", 4.5), ("~DB2", 4.31), ("1", 4.1), ("DB3", 3.9)]
TRUE_M = {"BM1": 4.2, "DB1": 4.5, "DB2": 4.31, "1": 4.1, "DB3": 3.9}


def heights(ran):
    return {row["point"]: float(row["height_m"]) for row in ran.rows}


def verdicts(ran):
    return [row["within"] for row in ran.rows]


@pytest.mark.parametrize(
    "rows",
    [
        m5_rows(loop(*MARKS)),
        *(
            gsi_rows(loop(*MARKS), digits=digits, method=method)
            for digits in (8, 16)
            for method in (1, 2, 3, 4)
        ),
    ],
)
def test_each_format_gives_the_true_heights(settlement, tmp_path, rows):
    ran = settlement("level", written(tmp_path / "job.txt", rows))
    assert heights(ran) == approx(TRUE_M)
    assert ran.err == ""


def test_a_misclosure_is_reported_as_measured_and_spread_over_the_set_ups(settlement, tmp_path):
    path = dini(tmp_path / "a.dat", loop(*MARKS, errors_mm={0: 0.8}))
    assert settlement("level", path, "--lines").out.splitlines() == [
        "line,set_ups,rise_m,misclosure_mm,allowed_mm,within",
        "1,4,0.0008,0.8,1.2,yes",
    ]
    expected_m = {"BM1": 4.2, "DB1": 4.5006, "DB2": 4.3105, "1": 4.1004, "DB3": 3.9002}
    assert heights(settlement("level", path)) == approx(expected_m, abs=1e-7)


@pytest.mark.parametrize(
    ("error_mm", "standard", "within"),
    [
        (1.2, "gb50026-3", "yes"),
        (1.21, "gb50026-3", "no"),
        (1.21, "gb50497-40", "yes"),
        (-38.5, "gb50497-above", "no"),
    ],
)
def test_the_closure_is_judged_by_the_named_standard(settlement, tmp_path, error_mm, standard, within):
    path = dini(tmp_path / "a.dat", loop(*MARKS, errors_mm={2: error_mm}))
    assert verdicts(settlement("level", path, "--lines", "--standard", standard)) == [within]


def test_a_failed_line_spoils_no_other(settlement, tmp_path):
    path = dini(tmp_path / "a.dat", loop(("DB1", 4.5), errors_mm={0: 20}), loop(*MARKS))
    assert heights(settlement("level", path)) == approx(TRUE_M)


def test_a_benchmark_overrules_the_typed_start_in_any_letter_case(settlement, tmp_path):
    path = dini(tmp_path / "a.dat", loop(*MARKS, start_m=100))
    assert heights(settlement("level", path, "--benchmark", "bm1=4.2")) == approx(TRUE_M)


def test_a_line_from_an_assumed_height_is_tied_to_a_benchmark_on_its_way(settlement, tmp_path):
    path = dini(tmp_path / "a.dat", loop(*MARKS, start_m=0))
    assert heights(settlement("level", path, "--benchmark", "DB3=3.9")) == approx(TRUE_M)


def test_a_benchmark_that_is_not_in_the_file_is_refused(settlement, tmp_path):
    assert (
        "BM7"
        in settlement("level", dini(tmp_path / "a.dat", loop(*MARKS)), "--benchmark", "BM7=1", status=2).err
    )


def test_a_mistyped_closing_height_is_named_and_not_spread(settlement, tmp_path):
    path = dini(tmp_path / "a.dat", Run([("BM1", 4.2), ("DB1", 4.5), ("BM2", 3.0)], end_m=7.0))
    ran = settlement("level", path)
    assert "mistyped: BM2 is given as 7.0000 m" in ran.err
    assert heights(ran)["DB1"] == approx(4.5)
    assert verdicts(settlement("level", path, "--lines", "--benchmark", "BM2=3")) == ["yes"]


def test_a_turning_points_number_may_be_used_again(settlement, tmp_path):
    path = dini(tmp_path / "a.dat", loop(("1", 4.4), ("DB1", 4.5), ("1", 4.41)))
    assert heights(settlement("level", path)) == approx({"BM1": 4.2, "1": 4.4, "DB1": 4.5, "1 (1)": 4.41})


def test_an_open_line_has_no_verdict(settlement, tmp_path):
    ran = settlement("level", written(tmp_path / "a.gsi", gsi_rows(Run([("BM1", 4.2), *MARKS]))), "--lines")
    assert verdicts(ran) == [""]
    assert "nothing checks it" in ran.err


def test_two_open_lines_check_each_other(settlement, tmp_path):
    there = Run([("BM1", 4.2), ("DB1", 4.5), ("DB3", 3.9)], errors_mm={0: 0.5})
    back = Run([("DB3", 3.9), ("7", 4.0), ("BM1", 4.2)], start_m=3.9005)
    ran = settlement("level", written(tmp_path / "a.gsi", gsi_rows(there, back)), "--lines")
    assert [(row["misclosure_mm"], row["allowed_mm"]) for row in ran.rows] == [("0.5", "1.2")] * 2


def test_a_step_in_the_instruments_height_is_named_with_its_row(settlement, tmp_path):
    rows = gsi_rows(loop(("DB1", 4.5), ("DB2", 3.836), ("DB3", 3.9)))
    del rows[7:12]
    ran = settlement("level", written(tmp_path / "a.gsi", rows), "--lines")
    assert "Row 12: the instrument's height differs by 664.00 mm" in ran.err
    assert verdicts(ran) == ["no"]


def test_a_cancelled_row_a_resumed_line_and_a_signature_change_nothing(settlement, tmp_path):
    rows = m5_rows(loop(*MARKS))
    rows[6:6] = [
        m5_row("KD1", "     DB1", 1, Sh=0.3),
        m5_row("KD2", "     DB1        1", 1, Db=12, Df=12, Z=4.5),
        m5_row("TO", "End-Line", 1),
        m5_row("TO", "Cont-Line", 1),
    ]
    rows[4:4] = [m5_row("KD1", "     DB9#####", 1, Rf=0.7, HD=12), m5_row("KD1", "     DB9#####", 1, Z=5)]
    ran = settlement("level", written(tmp_path / "a.dat", [*rows, "", "观测：王"], "gbk"))
    assert heights(ran) == approx(TRUE_M)
    assert ran.err == ""


def test_german_labels_and_feet(settlement, tmp_path):
    text = "\n".join(m5_rows(loop(*MARKS))).replace("|Rb", "|Lr").replace("|Rf", "|Lv").replace("|Rz", "|Lz")
    path = written(tmp_path / "a.dat", text.replace(" m   |", " ft  |").splitlines())
    assert heights(settlement("level", path))["DB2"] == approx(4.31 * 0.3048)


def test_a_change_point_with_two_names_is_remarked_on(settlement, tmp_path):
    rows = m5_rows(loop(*MARKS))
    rows[6] = rows[6].replace("DB1", "DB7")
    ran = settlement("level", written(tmp_path / "a.dat", rows))
    assert "Row 7: the backsight is to DB7, and the foresight before it was to DB1" in ran.err


def test_long_sights_are_remarked_on(settlement, tmp_path):
    ran = settlement("level", dini(tmp_path / "a.dat", loop(*MARKS, sight_m=55)), "--lines")
    assert "Sights longer than 50 m" in ran.err
    assert verdicts(ran) == ["yes"]


def test_a_moved_benchmark_is_named_and_left_out(settlement, tmp_path):
    path = dini(tmp_path / "a.dat", loop(("BM2", 4.495), ("DB1", 4.1), ("BM3", 3.9)))
    ran = settlement("level", path, *(f"--benchmark={mark}" for mark in ("BM1=4.2", "BM2=4.5", "BM3=3.9")))
    assert "Benchmark BM2 has moved by -5.0 mm" in ran.err
    assert heights(ran)["DB1"] == approx(4.1)


def test_of_two_benchmarks_that_disagree_neither_is_trusted(settlement, tmp_path):
    path = dini(tmp_path / "a.dat", loop(("BM2", 4.495), ("DB1", 4.1)))
    ran = settlement("level", path, "--benchmark=BM1=4.2", "--benchmark=BM2=4.5", "--lines")
    assert "BM2 and BM1 disagree by -5.0 mm" in ran.err
    assert verdicts(ran) == ["no"]


@pytest.mark.parametrize(
    ("headings", "rows"),
    [
        (
            "point,backsight_m,intermediate_m,foresight_m",
            [["BM1", 1.5, "", ""], ["DB2", "", 1.39, ""], ["DB1", 1.1, "", 1.2], ["BM1", "", "", 1.4]],
        ),
        (
            "点号,后视,间视,前视",
            [["BM1", 1500], ["DB2", "", 1390], ["DB1", "", "", 1200], ["DB1", 1100], ["bm1", "", "", 1400]],
        ),
        (
            "Point,BS,IS,FS",
            [
                ["BM1", 1.5],
                ["DB2", "", 1.39],
                ["DB1", 1.1, "", 1.2],
                ["BM1", "", "", 1.4],
                ["Sum", 2.6, "", 2.6],
            ],
        ),
        (
            "测站,后视点,后视读数,前视点,前视读数",
            [[1, "BM1", 1.5, "DB1", 1.2], [2, "DB1", 1.1, "DB2", 1.29], [3, "DB2", 1.3, "BM1", 1.41]],
        ),
    ],
)
def test_a_typed_field_book(settlement, tmp_path, headings, rows):
    ran = settlement("level", table(tmp_path / "book.csv", headings, *rows), "--benchmark", "BM1=4.2")
    assert heights(ran) == approx({"BM1": 4.2, "DB1": 4.5, "DB2": 4.31})


@pytest.mark.parametrize(("between_m", "misclosure_mm"), [("", "-10.0"), (4.5, "")])
def test_a_books_last_height_closes_it_unless_its_heights_were_worked_out(
    settlement, tmp_path, between_m, misclosure_mm
):
    rows = ["BM1", 1.5, "", 4.2], ["DB1", 1.1, 1.2, between_m], ["BM2", "", 1.4, 4.21]
    ran = settlement("level", table(tmp_path / "book.csv", "point,BS,FS,RL", *rows), "--lines")
    assert ran.rows[0]["misclosure_mm"] == misclosure_mm


def test_a_benchmark_with_two_heights_is_refused(settlement, tmp_path):
    path = dini(tmp_path / "a.dat", loop(*MARKS))
    assert (
        "given twice" in settlement("level", path, "--benchmark=BM1=4.2", "--benchmark=bm1=5", status=2).err
    )


@pytest.mark.parametrize("rows", [m5_rows(loop(*MARKS)), gsi_rows(loop(*MARKS))])
def test_a_title_above_the_records_changes_nothing(settlement, tmp_path, rows):
    path = written(tmp_path / "a.txt", ["二号基坑 沉降观测", "", *rows], "gbk")
    assert heights(settlement("level", path)) == approx(TRUE_M)


@pytest.mark.parametrize(
    ("rows", "complaint"),
    [
        ([["BM1", 1.5], ["DB1", "1.l", 1.2], ["BM1", "", 1.4]], "Row 3: “1.l” is not clearly a number"),
        ([["BM1", 1.5], ["DB1", 1.1, 1.2]], "row 3 has no foresight"),
        ([["DB1", 1.1, 1.2]], "Row 2 has no backsight"),
        ([["BM1", 1.5], ["DB1", 11.1, 1.2], ["BM1", "", 1.4]], "row 3 is longer than any staff"),
        ([["BM9", 1.5], ["DB1", "", 1.2]], "BM9, whose height is not known"),
    ],
)
def test_a_faulty_field_book_is_refused_with_its_row(settlement, tmp_path, rows, complaint):
    path = table(tmp_path / "book.csv", "point,BS,FS", *rows)
    assert complaint in settlement("level", path, "--benchmark", "BM1=4.2", status=2).err


@pytest.mark.parametrize(
    ("weight", "weights"), [("set_ups", (1, 4)), ("length_km", (0.1, 0.4)), ("sigma_mm", (1, 2))]
)
def test_a_table_of_rises_is_weighted(settlement, tmp_path, weight, weights):
    path = table(
        tmp_path / "n.csv",
        f"from,to,rise_m,{weight}",
        ["A", "B", 1, weights[0]],
        ["b", "A", -1.005, weights[1]],
    )
    assert settlement("level", path, "--benchmark", "A=10").rows[1] == {
        "point": "B",
        "height_m": "11.001",
        "sigma_mm": "2.0",
    }


def test_a_rise_that_is_left_blank_is_not_passed_over(settlement, tmp_path):
    path = table(tmp_path / "n.csv", "from,to,rise_m,set_ups", ["A", "B", 1, 2], ["B", "A", "", 2])
    assert "Row 3 needs" in settlement("level", path, "--benchmark", "A=10", status=2).err


def test_marks_that_are_tied_to_nothing_are_named(settlement, tmp_path):
    path = table(tmp_path / "n.csv", "from,to,rise_m,set_ups", ["A", "B", 1, 2], ["C", "D", 1, 2])
    assert "C, D" in settlement("level", path, "--benchmark", "A=10", status=2).err


@pytest.mark.parametrize("data", [b"", b"\x00\x01\x02" * 50, b"TOA5,logger\n1,2\n", b"For M5|Adr"])
def test_a_foreign_file_is_refused(settlement, tmp_path, data):
    (tmp_path / "a.dat").write_bytes(data)
    assert "a.dat: " in settlement("level", tmp_path / "a.dat", status=2).err


def test_a_total_stations_gsi_is_refused(settlement, tmp_path):
    path = written(tmp_path / "a.gsi", ["110001+0000A110 81..00+00005387 82..00-00000992 83..00+00000120 "])
    assert "no line of levels" in settlement("level", path, status=2).err


def passing_heights(data):
    """Of the lines that would be stored unasked. Nothing but a refusal may be raised."""
    try:
        raw = raw_file("a", data)
        levelled = level(Book.of(raw.content.lines, {"BM1": 4.2}), DEFAULT_STANDARD) if raw else None
    except Refusal:
        return []
    return (
        [height for height in levelled.heights if not levelled.closures[height.line].faults]
        if levelled
        else []
    )


@pytest.mark.parametrize(
    "rows", [m5_rows(loop(*MARKS)), gsi_rows(loop(*MARKS)), gsi_rows(loop(*MARKS), digits=8, method=1)]
)
def test_a_file_that_is_cut_off_anywhere_gives_nothing(rows):
    """Until the last row, which in GSI only repeats what the sights have said."""
    data = "\r\n".join(rows[:-1]).encode()[:-2]
    assert [size for size in range(0, len(data), 3) if passing_heights(data[:size])] == []


@pytest.mark.parametrize("rows", [m5_rows(loop(*MARKS)), gsi_rows(loop(*MARKS))])
def test_a_damaged_file_never_gives_a_wrong_height(rows):
    rng = random.Random(0)
    for _trial in range(150):
        lines = [bytearray(row.encode()) for row in rows]
        line = rng.choice(lines)
        if rng.random() < 0.3:
            lines.remove(line)
        else:
            line[rng.randrange(len(line))] = rng.choice(b"0123456789 .-|?\xe9\x00")
        for height in passing_heights(b"\r\n".join(lines)):
            assert min(abs(height.height_m - true_m) for true_m in TRUE_M.values()) < 0.0012
