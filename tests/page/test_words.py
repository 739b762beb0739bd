import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesift.page.words import language_of, terms, word_spans, words


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("en", "Running", "runs"),
        ("en", "café", "CAFE"),
        ("en", "cafe\u0301", "café"),
        ("en", "hy\u00adphen", "hyphen"),
        ("en", "книга", "книги"),
        ("de", "Häuser", "Haus"),
        ("de", "Straße", "STRASSE"),
        ("fr", "chevaux", "cheval"),
        ("ru", "servers", "server"),
    ],
)
def test_forms_of_a_word_meet(language, one, other):
    assert terms(one, language) == terms(other, language)


def test_punctuation_parts_words_but_names_of_languages_keep_theirs():
    assert words("What's pg_dump in C++, C# or C?") == [
        "what",
        "s",
        "pg",
        "dump",
        "in",
        "c++",
        "c#",
        "or",
        "c",
    ]


def test_vowel_signs_do_not_part_a_word():
    assert words("हिन्दी भाषा") == ["हिन्दी", "भाषा"]


def test_text_without_spaces_gives_characters_and_pairs_however_often_it_is_seen():
    assert terms("東京都") == ["東", "東京", "京", "京都", "都"]
    assert terms("東京") == ["東", "東京", "京"]


@given(st.text() | st.text("aC+#_ .é\u0301東京"), st.sampled_from(["en", "de", "el", "ar", "tr"]))
def test_every_word_has_one_place_and_one_term(text, language):
    found = terms(text, language)
    assert len(found) == len(words(text)) == len(list(word_spans(text)))
    assert " ".join(found).split() == found


@pytest.mark.parametrize(
    ("declared", "text", "language"),
    [
        ("de-AT", "whatever it says", "de"),
        ("ja", "東京", "en"),
        (None, "Die Katzen spielen im Garten", "de"),
        (None, "Les chevaux mangent dans le jardin", "fr"),
        (None, "running shoes", "en"),
        (None, "Cats connections installation documentation", "en"),
    ],
)
def test_the_language_is_declared_or_else_clearly_detected(declared, text, language):
    assert language_of(declared, text) == language
