"""Every language has every phrase and message."""

import shutil
import string
import subprocess
import sys

import pytest
from babel.messages.pofile import read_po

from gaintree import catalogues
from gaintree.catalogues import FOLDER, LANGUAGES, translations
from gaintree.messages import Cell, Message, Option
from tools.catalogue import phrases, templates, update


def fields(template):
    return {part[1:] for part in string.Formatter().parse(template) if part[1] is not None}


@pytest.mark.parametrize("lang", LANGUAGES[1:])
def test_every_phrase_and_message_is_translated(lang):
    """After `python tools/catalogue.py zh`, each of these is an empty entry of the catalogue."""
    wanted = [*phrases(), *((None, english) for english in templates())]
    assert [each for each in wanted if each not in translations(lang)] == []


@pytest.mark.parametrize("lang", LANGUAGES[1:])
def test_a_translation_has_the_fields_of_its_english(lang):
    for (_, english), translated in translations(lang).items():
        assert fields(translated) == fields(english), english


def test_a_message_is_translated_part_by_part(monkeypatch):
    french = {(None, "{cell} in {place} ({option})."): "{place} : {cell} ({option})."}
    french[None, "line {n:,}"] = "ligne {n:,}"
    monkeypatch.setattr(catalogues, "translations", lambda lang: french if lang == "fr" else {})
    line, option = Message("line {n:,}", n=7), Option("header", False)
    message = Message("{cell} in {place} ({option}).", cell=Cell("x"), place=line, option=option)
    assert message.text(lang="fr", command=True) == "ligne 7 : 'x' (--no-header)."
    assert Message("Untranslated {place}", place=line).text(lang="fr") == "Untranslated ligne 7"
    assert message == "'x' in line 7 (header=False)."


def test_an_update_keeps_translations_and_lists_every_message(tmp_path):
    update(path := tmp_path / shutil.copy(FOLDER / "zh.po", tmp_path))
    with path.open("rb") as stream:
        entries = {(each.context, each.id): each.string for each in read_po(stream) if each.id}
    assert {key: text for key, text in entries.items() if text} == translations("zh")
    assert {english for context, english in entries if context is None} == set(templates())
    assert (None, "Column {name!r} holds {cell} in {place}") in entries


def test_english_needs_no_catalogue():
    code = "import sys; from gaintree.show.phrases import Phrases; Phrases()['if']; "
    subprocess.run([sys.executable, "-c", code + "assert 'babel' not in sys.modules"], check=True)
