from itertools import cycle, islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulewsd.text import load_analyser, paragraphs
from rulewsd.text.stream import LONGEST_PIECE

REACH = 50


def in_chunks(text, size):
    return (text[start : start + size] for start in range(0, len(text), size))


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_blank_lines_end_paragraphs(end):
    text = f"a{end}b{end} \t{end}c"
    assert [piece.text for piece in paragraphs([text])] == [text[:-1], "c"]
    assert [piece.text.strip() for piece in paragraphs([text], by_line=True)] == ["a", "b", "", "c"]


@given(st.text("a \r\n"), st.integers(1, 5), st.booleans())
def test_chunks_make_no_difference_and_nothing_is_lost(text, size, by_line):
    pieces = list(paragraphs(in_chunks(text, size), by_line))
    assert pieces == list(paragraphs([text], by_line))
    assert "".join(piece.text[piece.start : piece.stop] for piece in pieces) == text
    assert all(text.startswith(piece.text, piece.offset) for piece in pieces)


def test_a_paragraph_comes_before_more_is_read():
    chunks = iter(["one\n\n", "two"])
    assert next(paragraphs(chunks)).text == "one\n\n"
    assert list(chunks) == ["two"]


def test_endless_text_comes_in_bounded_pieces():
    assert [len(piece.text) for piece in islice(paragraphs(cycle(["word " * 99])), 3)] == [LONGEST_PIECE] * 3


def views(text, start, stop, offset):
    """What every token that starts in the range can see at the two ends of its reach."""
    analyser = load_analyser()
    passage = analyser.analyse(text)
    passage.all_tags()
    for token, at in enumerate(passage.starts):
        if start <= at < stop:
            left, right = max(0, token - REACH), min(len(passage.words) - 1, token + REACH)
            first, last = passage.sentence(token)
            seen = [(passage.words[i], passage.tags[i]) for i in (left, token, right)]
            yield offset + at, seen, max(first, left) - token, min(last, right) - token


@pytest.mark.parametrize(
    "unit",
    ["Mr. Li didn't cut U.S. rates by 3.5. ", "no stops in this text ", "我去银行取了钱", "x" * 90 + ","],
)
def test_a_word_sees_the_same_wherever_a_long_paragraph_is_cut(unit):
    text = unit * (2 * LONGEST_PIECE // len(unit))
    pieces = list(paragraphs(in_chunks(text, 5000)))
    assert len(pieces) > 2
    assert pieces == list(paragraphs([text]))
    assert "".join(piece.text[piece.start : piece.stop] for piece in pieces) == text
    found = [view for p in pieces for view in views(p.text, p.start, p.stop, p.offset)]
    assert found == list(views(text, 0, len(text), 0))


@pytest.mark.parametrize("unit", [" ", "x", "word" + " " * 3000])
def test_text_with_hardly_a_token_is_passed_on_whole(unit):
    text = unit * (3 * LONGEST_PIECE // len(unit))
    assert (
        "".join(piece.text[piece.start : piece.stop] for piece in paragraphs(in_chunks(text, 9000))) == text
    )
