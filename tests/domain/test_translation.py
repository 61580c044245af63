import ast
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path
from string import Formatter

import polib

import settlement_gui
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import ngettext, short_date, speaking, use_language
from tests.sites import day

SOURCE = {
    path: ast.parse(path.read_text(encoding="utf-8"))
    for path in Path(settlement_gui.__file__).parent.rglob("*.py")
}


def calls(*names):
    for path, tree in SOURCE.items():
        for node in ast.walk(tree):
            if (
                isinstance(node, ast.Call)
                and getattr(node.func, "id", getattr(node.func, "attr", "")) in names
            ):
                yield path, node


def marked_texts():
    return {
        call.args[0].value
        for _path, call in calls("_", "N_", "ngettext")
        if isinstance(call.args[0], ast.Constant)
    }


def translations():
    folder = files("settlement_gui.resources") / "translations" / "zh_CN"
    return [
        (entry.msgid, entry.msgstr or entry.msgstr_plural.get(0))
        for file in folder.iterdir()
        for entry in polib.pofile(str(file))
    ]


def test_every_marked_text_has_exactly_one_translation():
    translated = [source for source, chinese in translations() if chinese]
    assert marked_texts() - set(translated) == set()
    assert set(translated) - marked_texts() == set()
    assert {source for source in translated if translated.count(source) > 1} == set()


def test_translations_keep_their_placeholders():
    def fields(text):
        return {field[1:3] for field in Formatter().parse(text) if field[1] not in (None, "n")}

    assert [source for source, chinese in translations() if fields(source) != fields(chinese)] == []


def test_no_words_reach_the_user_unmarked():
    showing = (
        "Refusal",
        "label",
        "button",
        "Form",
        "Passage",
        "addAction",
        "addTab",
        "setText",
        "setToolTip",
        "explain",
        "QCheckBox",
        "QPushButton",
    )
    unmarked = [
        (path.name, argument.value)
        for path, call in calls(*showing)
        for argument in call.args[:1]
        if isinstance(argument, ast.Constant) and any(char.isalpha() for char in str(argument.value))
    ]
    assert unmarked == []


def test_chinese_is_used_once_chosen():
    use_language("zh_CN")
    assert Item.GROUND.label == "地表沉降"
    assert short_date(day(22)) == "6月23日"
    assert ngettext("{n} alert", "{n} alerts", 2).format(n=2) == "2 条报警"


def test_another_language_may_be_spoken_in_one_thread_alone():
    with speaking("zh_CN"), ThreadPoolExecutor() as other_thread:
        assert short_date(day(22)) == "6月23日"
        assert other_thread.submit(short_date, day(22)).result() == "23 Jun"
    assert short_date(day(22)) == "23 Jun"
