import gzip
import json

import pytest

from rulewsd.corpus import Record, read
from rulewsd.errors import RulewsdError

CLEAN = "word,text,sense\nbank,The banks lend.,NA\nbank,A [bank] by a bank.,01\n"
RECORDS = [
    Record("bank", "The banks lend.", 4, 9, ("NA",)),
    Record("bank", "A bank by a bank.", 2, 6, ("01",)),
]
DICTS = [
    {"word": "bank", "text": "The banks lend.", "start": 4, "end": "9.0", "sense": ["NA"]},
    {"Word": "bank", "sentence": "A [bank] by a bank.", "label": "01"},
]
SAVINGS = {
    "clean.csv": CLEAN,
    "no ending": CLEAN,
    "semicolons.csv": "sep=;\n" + CLEAN.replace(",", ";"),
    "tabs.txt": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "old mac.csv": CLEAN.replace("\n", "\r"),
    "spaces.csv": CLEAN.replace(",", ", "),
    "title.csv": "My senses,,\n,,\n" + CLEAN.replace("NA\n", "NA\n,,\n\nword,text,sense\n"),
    "synonyms.csv": CLEAN.replace("word,text,sense", " Lemma ,SENTENCE,Sense ID"),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "lines.jsonl": "\ufeff" + "\r\n\r\n".join(map(json.dumps, DICTS)),
    "array.txt": json.dumps(DICTS),
    "indented.json": json.dumps(DICTS, indent=2),
    "objects.jsonl": "\n".join(json.dumps(one, indent=2) for one in DICTS),
}


def at(text, start, end, word="bank", sense="a"):
    return {"word": word, "text": text, "start": start, "end": end, "sense": sense}


def messages(corpus):
    return "\n".join(map(str, corpus.notes))


@pytest.mark.parametrize("name", SAVINGS)
def test_ordinary_savings_give_the_same_records(saved, name):
    corpus = read(saved(name, SAVINGS[name]))
    assert (corpus.records, corpus.notes) == (RECORDS, [])


def test_dicts_and_records_are_sources():
    assert read([DICTS[0], RECORDS[1]]).records == RECORDS


def test_a_workbook_is_read_past_other_sheets_and_titles(tmp_path):
    from openpyxl import Workbook

    book = Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Data")
    for row in [["Title"], [], ["Word", "Text", "Sense"], ["bank", "The banks lend.", 1.0]]:
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    corpus = read(tmp_path / "a.xlsx")
    assert [(r.form, r.senses, r.line) for r in corpus.records] == [("banks", ("1",), 4)]
    assert "skipped sheet `Sheet`" in messages(corpus)


def test_other_columns_can_be_named(saved):
    path = saved("a.csv", CLEAN.replace("text,sense", "Satz,Bedeutung"))
    assert read(path, columns={"text": "satz", "sense": "Bedeutung"}).records == RECORDS
    with pytest.raises(RulewsdError, match=r"(?s)only `word`, `Satz`.*--text-column"):
        read(path)


def test_quotes_in_an_unquoted_tsv_swallow_no_row(saved):
    texts = ['"A bank, he said', "a bank", 'no bank"', '"Bank" is a word']
    path = saved("a.tsv", "word\ttext\tsense\n" + "".join(f"bank\t{text}\tx\n" for text in texts))
    assert [record.text for record in read(path).records] == texts


def test_bad_records_are_reported_together_with_their_lines(saved):
    rows = ["bank,a bank, a comma,x", 'bank,"a bank,x', "bank,a shore,x", "bank,bank or bank,x", "bank,,x"]
    with pytest.raises(RulewsdError) as caught:
        read(saved("a.csv", CLEAN + "\n".join(rows)))
    assert [one.line for one in caught.value.diagnostics] == [4, 5, 6, 7, 8]


@pytest.mark.parametrize("line", ["{", "7", "[" * 9999, '{"text": 3, "sense": 1}', '{"text": "\\ud800"}'])
def test_many_bad_lines_are_capped(saved, line):
    with pytest.raises(RulewsdError, match=r"(?s)a.jsonl:2: error.*and 15 more"):
        read(saved("a.jsonl", json.dumps(DICTS[0]) + f"\n{line}" * 25))


def test_rows_with_no_sense_are_skipped_with_a_note(saved):
    path = saved("a.csv", CLEAN + "bank,a bank,\n")
    assert "skipped 1 record with no sense (line 4)" in messages(read(path))
    assert read(path, labelled=False).records[2].senses == ()


@pytest.mark.parametrize(
    ("content", "cause"), [("", "is empty"), ("word,text,sense\n", "no labelled records")]
)
def test_a_file_with_nothing_in_it_is_an_error(saved, content, cause):
    with pytest.raises(RulewsdError, match=cause):
        read(saved("a.csv", content))


def test_a_folder_is_read_and_what_is_skipped_is_said(saved, tmp_path):
    for name, content in {
        "a.csv": CLEAN,
        "README.md": "Hello.",
        "trees.json": '{"a": 1}',
        "b.png": "",
    }.items():
        saved(name, content)
    corpus = read(tmp_path)
    assert (corpus.records, len(corpus.notes)) == (RECORDS, 3)


@pytest.mark.parametrize(("start", "unit"), [(8, "UTF-8 bytes"), (5, "UTF-16")])
def test_offsets_in_other_units_are_converted_with_a_warning(start, unit):
    corpus = read(at("é 🙂 bank", start, start + 4))
    assert corpus.records[0].form == "bank"
    assert unit in messages(corpus)


def test_an_odd_offset_is_a_warning_and_offsets_wrong_throughout_an_error():
    good, bad = at("a bank here", 2, 6), at("the bank is", 4, 6)
    corpus = read([good, good, bad])
    assert corpus.records[2].form == "bank"
    assert "<records>:3: warning: offsets 4 to 6 hold `ba`" in messages(corpus)
    with pytest.raises(RulewsdError, match="2 of 3 records miss their word"):
        read([good, bad, bad])


@pytest.mark.parametrize(
    ("word", "form"),
    [("serve", "serving"), ("go", "went"), ("US", "U.S."), ("балка", "балок"), ("take_place", "took place")],
)
def test_inflected_forms_are_their_word(word, form):
    corpus = read(at(f"x {form} y", 2, 2 + len(form), word))
    assert (corpus.records[0].word, corpus.notes) == (word.replace("_", " "), [])


@pytest.mark.parametrize(
    ("word", "text", "form"),
    [
        ("serve", "Now serving [1].", "serving"),
        ("MS", "Ms Lee has MS.", "MS"),
        ("bank", "They [sic] like the [ banks ].", "banks"),
        ("", "Two [banks] [2].", "banks"),
    ],
)
def test_the_target_is_found_without_offsets(word, text, form):
    (record,) = read({"word": word, "text": text, "sense": "a"}).records
    assert (record.form, record.word) == (form, word or "bank")


def test_labels_take_their_commonest_spelling():
    senses = ["Big  Money", "big money", " big money ", "1", "01"]
    corpus = read([at(f"bank {n}", 0, 4, "bank" if n else "Bank", sense) for n, sense in enumerate(senses)])
    assert [(r.word, *r.senses) for r in corpus.records] == [
        ("bank", s) for s in ["big money"] * 3 + ["1", "01"]
    ]
    assert "`Big  Money` of `bank` as `big money`" in messages(corpus)


def test_contradictions_are_listed_and_kept():
    corpus = read([at("bank", 0, 4, sense=sense) for sense in (["a", "b"], "b", "c")])
    assert (len(corpus.records), [note.line for note in corpus.notes]) == (3, [3])


def test_a_part_of_speech_counts_only_beside_sense_keys():
    rows = [at("bank", 0, 4, sense=sense) | {"pos": "n"} for sense in ("bank%1:14:00::", "money")]
    assert [record.pos for record in read(rows).records] == ["NOUN", None]


def test_a_target_that_is_plainly_another_word_is_not_learned():
    good = at("a bank here", 2, 6)
    corpus = read([good, good, at("the bank or the bank", 0, 3)])
    assert [record.form for record in corpus.records] == ["bank", "bank"]
    assert "hold `the`, not `bank`; left the record out" in messages(corpus)


@pytest.mark.parametrize("typed", ["BANK", "bank.", "ｂａｎｋ"])
def test_a_word_typed_another_way_is_the_same_word(typed):
    rows = [at("a bank", 2, 6, word, word) for word in ("bank", "bank", typed)]
    assert {record.word for record in read(rows).records} == {"bank"}


def test_words_that_texts_spell_differently_stay_apart():
    assert [r.word for r in read([at("MS", 0, 2, "MS", "a"), at("ms", 0, 2, "ms", "b")]).records] == [
        "MS",
        "ms",
    ]


def test_comments_and_fences_round_json_lines_are_passed_over(saved):
    assert (
        read(saved("a.jsonl", "```json\n// two\n" + "\n".join(map(json.dumps, DICTS)) + "\n```")).records
        == RECORDS
    )


def test_a_form_that_became_a_word_of_its_own_is_a_warning():
    corpus = read([at("serve", 0, 5, "serve", "food"), at("serving", 0, 7, "serving", "food")])
    assert "`[serving|serve|food]`" in messages(corpus)


@pytest.mark.parametrize("start", ["2", "2.0", "2,0", "2E+00", "0.2e1"])
def test_an_offset_may_be_written_as_a_spreadsheet_does(start):
    (record,) = read(
        [{"word": "bank", "text": "A bank, a bank.", "start": start, "end": "6", "sense": "x"}]
    ).records
    assert record.start == 2


def test_wordnets_words_stay_apart():
    rows = [("no", "No", "ADV", "no%4:02:00::"), ("no.", "No.", "NOUN", "no.%1:10:00::")]
    given = [{"word": w, "text": f"[{form}] 5", "pos": pos, "sense": key} for w, form, pos, key in rows]
    assert [record.word for record in read(given).records] == ["no", "no."]


def test_hidden_sheets_and_error_cells_give_no_senses(tmp_path):
    from openpyxl import Workbook

    book = Workbook()
    old = book.create_sheet("Old")
    old.sheet_state = "hidden"
    for sheet, senses in ((book.active, ["firm", "#N/A"]), (old, ["stale"])):
        for row in [["word", "text", "sense"], *(["bank", "a bank", sense] for sense in senses)]:
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    corpus = read(tmp_path / "a.xlsx")
    assert [one.senses for one in corpus.records] == [("firm",)]
    assert "`Old`, which is hidden" in messages(corpus)
    assert "1 record with no sense (line 3)" in messages(corpus)


@pytest.mark.parametrize("header", [",short,answer key,context", ",abbr.,answer key,satz"])
def test_the_real_header_is_listed_where_a_column_is_unknown(saved, header):
    with pytest.raises(RulewsdError, match=r"a.csv:1: .*only .*`answer key`") as caught:
        read(saved("a.csv", f"{header}\n7,RA,room air,Sats on RA.\n"))
    assert ("--sense-column" if "context" in header else "--text-column") in str(caught.value)


@pytest.mark.parametrize(("to_start", "to_end"), [(0, -1), (1, 1), (1, 0)])
def test_offsets_that_count_another_way_are_read_with_a_note(to_start, to_end):
    texts = ["bank, or bank.", "a bank.", "the banks lend"]
    spans = [(9, 13), (2, 6), (4, 9)]
    corpus = read([at(t, a + to_start, b + to_end) for t, (a, b) in zip(texts, spans, strict=True)])
    assert [(one.start, one.end) for one in corpus.records] == spans
    assert [note.severity for note in corpus.notes] == ["note"]


@pytest.mark.parametrize("span", ["9-13", "9:13", "(9, 13)", [9, 13], "9-13,0-4"])
def test_offsets_may_share_a_column(span):
    assert (
        read({"word": "bank", "text": "bank, or bank", "positions": span, "sense": "a"}).records[0].start == 9
    )


def test_a_position_that_is_no_span_is_just_a_field():
    assert read({"word": "bank", "text": "a bank", "position": "teller", "sense": "a"}).records[0].start == 2


def test_a_bad_record_of_an_array_is_named_and_can_be_skipped(saved):
    texts = ["a bank", "bank or bank", "the bank"]
    rows = [{"ID": f"r{n}", "word": "bank", "text": text, "sense": "a"} for n, text in enumerate(texts)]
    path = saved("a.json", json.dumps(rows))
    with pytest.raises(RulewsdError, match=r"(?s)record 2, with ID `r1`.*--skip-bad"):
        read(path)
    corpus = read(path, skip_bad=True)
    assert [one.id for one in corpus.records] == ["r0", "r2"]
    assert "warning: record 2" in messages(corpus)


@pytest.mark.parametrize("placeholder", ["date", "rate", "**Name**", "REDACTED NAME"])
def test_a_placeholder_in_brackets_is_no_form_of_the_word(placeholder):
    row = {"word": "RA", "sense": "air", "text": f"Seen on [{placeholder}]; sats 95% on R.A."}
    assert read(row).records[0].form == "R.A."
    with pytest.raises(RulewsdError, match="`RA` is not in the text"):
        read(row | {"text": f"Seen on [{placeholder}]; sats 95% on air."})


@pytest.mark.parametrize(
    ("language", "word", "text", "start"),
    [
        ("zh", "行", "他在银行工作。", 3),
        ("ja", "今日", "私は今日行きます。", 2),
        ("ko", "배", "나는 배가 아프다", 3),
    ],
)
def test_a_word_is_found_in_text_without_spaces(language, word, text, start):
    rows = [
        {"word": word, "text": text},
        at(text, start, start + len(word), word),
        {"text": text.replace(word, f"[{word}]")},
    ]
    corpus = read([row | {"sense": "a"} for row in rows], language=language)
    assert ({(r.word, r.text, r.start, r.form) for r in corpus.records}, corpus.notes) == (
        {(word, text, start, word)},
        [],
    )


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "% notes\n@RELATION bank\n@attribute text string\n@data\n", "an ARFF table"),
        ("a.parquet", b"PAR1\x15\x04\x15", "a Parquet table"),
        ("a.pdf", "%PDF-1.7\n", "a PDF document"),
        ("a.yaml", "- word: bank\n", ".yaml is not a format that is read"),
    ],
)
def test_a_format_that_is_not_read_is_refused_by_name(saved, name, content, cause):
    with pytest.raises(RulewsdError, match=cause):
        read(saved(name, content))


def test_ids_taken_for_senses_are_refused_but_many_real_senses_are_not():
    assert len(read([at(f"bank {n}", 0, 4, sense=n % 300) for n in range(900)]).records) == 900
    with pytest.raises(RulewsdError, match=r"(?s)`bank` has 3,000 senses.*ids.*--sense-column"):
        read([at(f"bank {n}", 0, 4, sense=n) for n in range(3000)])


def test_an_encoding_in_doubt_is_said_and_can_be_named(saved):
    path = saved("a.csv", "word,text,sense\nbank,Die bank für Läufer,a\n".encode("cp850"))
    assert "--encoding" in messages(read(path))
    corpus = read(path, encoding="cp850")
    assert (corpus.records[0].text, corpus.notes) == ("Die bank für Läufer", [])


def test_columns_without_a_name_or_with_the_same_one_keep_their_cells(saved):
    path = saved("a.csv", "word,text,sense,,note,note\nbank,a bank,x,kept,one,two\nbank,the bank,x\n")
    assert [list(one.fields.items())[3:] for one in read(path).records] == [
        [("column 4", "kept"), ("note", "one"), ("note 6", "two")],
        [("note", ""), ("note 6", "")],
    ]


def test_an_unknown_option_of_reading_is_refused():
    with pytest.raises(TypeError, match="skip_bda"):
        read(DICTS, skip_bda=True)


def test_records_are_equal_and_hash_alike_wherever_they_were_read(saved):
    assert set(read(saved("a.csv", CLEAN)).records) == set(RECORDS)
