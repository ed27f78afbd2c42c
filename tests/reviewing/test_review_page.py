"""The page in Chromium. `visit` fails a test on any console error or outside request."""

import json

import pytest

from rulewsd.files import write_atomically
from rulewsd.rules import Target, load

api = pytest.importorskip("playwright.sync_api")
expect = api.expect
expect.set_options(timeout=30_000)

BANK = "#w-bank"


@pytest.fixture
def page(serve, rules, records, visit):
    return visit(serve(records).url)


def tally(page, fixed, broken):
    expect(page.locator(".tally .fixed dd")).to_have_text(str(fixed))
    expect(page.locator(".tally .broken dd")).to_have_text(str(broken))


def narrow_the_first_rule(page):
    page.click(f"{BANK} .step [data-do=locate]")
    expect(page.locator("#painted .here")).to_contain_text("water")
    page.keyboard.type(' AND NOT NEAR "company"')
    tally(page, 2, 0)


def test_the_weakest_rule_is_found_narrowed_and_saved(page, rules):
    before = rules.read_text()
    page.click(".weakest a")
    expect(page.locator(".step:target .line.wrong").first).to_be_visible()
    narrow_the_first_rule(page)
    expect(page.locator(".group.fixed li").first).to_contain_text("The bank lent money")
    assert rules.read_text() == before
    page.keyboard.press("Control+s")
    expect(page.locator("#desk-state")).to_have_text("Saved")
    assert rules.read_text() == before.replace('"water"', '"water" AND NOT NEAR "company"')
    expect(page.locator(f"{BANK} .step").first).to_contain_text("“company” is not nearby")
    expect(page.locator("tr[data-word=w-bank]")).to_contain_text("83.3%")
    tally(page, 0, 0)


def test_a_rule_is_tried_without_and_comes_back_by_undo(page):
    page.click(f"{BANK} .step [data-do=remove]")
    tally(page, 2, 1)
    page.keyboard.press("Control+z")
    tally(page, 0, 0)
    expect(page.locator("#save")).to_be_disabled()


def test_a_mistake_is_marked_and_cannot_be_saved(page, rules):
    before = rules.read_text()
    narrow_the_first_rule(page)
    page.keyboard.type(' AND left_nuon = "x"')
    expect(page.locator("#remarks")).to_contain_text("did you mean left_noun?")
    expect(page.locator("#painted [data-mark=error]")).to_contain_text("left_nuon")
    page.click("#save")
    expect(page.locator("#desk-state")).to_contain_text("Not saved:")
    assert rules.read_text() == before


def test_the_fix_for_a_wrong_sentence_is_accepted_from_the_drawer(page, rules):
    page.click("tr[data-word=w-bank] [data-show]")
    line = page.locator("#drawer .line", has_text="muddy")
    line.locator("summary").click()
    line.get_by_text("Propose a fix").click()
    page.click("[data-do=accept]")
    tally(page, 1, 0)
    page.click("#save")
    expect(page.locator(f"{BANK} .step")).to_have_count(4)
    assert len(load(rules).blocks[Target("bank")].rules) == 3


def test_a_typed_sentence_is_explained_by_the_draft_and_can_be_mended(page):
    narrow_the_first_rule(page)
    page.click("[data-tab=sentence]")
    page.fill("#sentence", "Water lapped the bank.")
    expect(page.locator("#why mark")).to_have_text("Water")
    expect(page.locator("#why")).to_contain_text("“company” is not nearby")
    page.fill("#sentence", "We climbed the steep bank.")
    expect(page.locator("#why")).to_contain_text("It gets firm")
    page.click("[data-sense=shore]")
    page.click("[data-do=accept]")
    page.click("[data-tab=sentence]")
    expect(page.locator("#why")).to_contain_text("It gets shore")


def test_each_word_keeps_its_draft(page):
    narrow_the_first_rule(page)
    page.click("#w-bond [data-do=edit]")
    expect(page.locator("#painted")).to_contain_text("debt")
    page.click(f"{BANK} [data-do=edit]")
    tally(page, 2, 0)


def test_an_edit_in_another_editor_is_shown_and_combined(page, rules):
    narrow_the_first_rule(page)
    write_atomically(rules, theirs := rules.read_text().replace('"river"', '"canal"'))
    expect(page.locator("#remarks .added")).to_contain_text("canal")
    expect(page.locator(f"{BANK} .steps")).to_contain_text("canal")
    page.click("#save")
    expect(page.locator("#desk-state")).to_contain_text("Not saved:")
    assert rules.read_text() == theirs
    page.click("[data-do=combine]")
    expect(page.locator("#remarks")).to_be_empty()
    page.click("#save")
    expect(page.locator("#desk-state")).to_have_text("Saved")
    assert rules.read_text() == theirs.replace('"water"', '"water" AND NOT NEAR "company"')


def test_the_page_follows_the_file_through_a_mistake(page, rules):
    page.click(f"{BANK} [data-do=edit]")
    good = rules.read_text()
    write_atomically(rules, good.replace("OTHERWISE debt", "OTHERWISE"))
    expect(page.locator("#alarm")).to_contain_text("line 13")
    page.reload()
    expect(page.locator("#alarm")).to_contain_text("line 13")
    page.click(f"{BANK} [data-do=edit]")
    expect(page.locator("#painted")).to_contain_text("river")
    write_atomically(rules, good.replace("river", "canal"))
    expect(page.locator("#alarm")).to_be_empty()
    expect(page.locator("#painted")).to_contain_text("canal")


def test_labels_take_one_key_and_are_on_disk_at_once(serve, rules, news, visit):
    def labels():
        return [json.loads(line) for line in (rules.parent / "labels.jsonl").read_text().splitlines()]

    def press(key, count):
        expect(page.locator("#label-text .target")).to_be_visible()
        sentence = page.inner_text("#label-text")
        page.keyboard.press(key)
        expect(page.locator("#label-count")).to_have_text(count)
        return sentence

    page = visit(serve(suggest=news).url)
    page.click(f"{BANK} [data-do=label]")
    first = press("2", "1 labelled, 7 left")
    assert [(one["text"], one["sense"]) for one in labels()] == [(first, "shore")]
    press("Space", "1 labelled, 6 left")
    slip = press("2", "2 labelled, 5 left")
    press("Backspace", "1 labelled, 6 left")
    assert len(labels()) == 1
    assert press("1", "2 labelled, 5 left") == slip
    page.keyboard.type("+store")
    press("Enter", "3 labelled, 4 left")
    press("3", "4 labelled, 3 left")
    assert [one["sense"] for one in labels()] == ["shore", "firm", "store", "store"]
    expect(page.locator("#label-learning")).to_contain_text("Learned from 4 examples")
    page.keyboard.press("Escape")
    expect(page.locator(f"{BANK} .heading")).to_contain_text("3 senses, learned from 4 examples")
    expect(page.locator("#overview-table thead")).to_contain_text("Accuracy")


def test_markup_stays_text(serve, rules, visit):
    odd = "<img src=x onerror=alert(1)>"
    rules.write_text(
        f'WORD "a&b"\nSENSE "{odd}" "{odd}"\nSENSE plain\nIF NEAR "img" THEN "{odd}"\nOTHERWISE plain\n'
    )
    data = [{"word": "a&b", "sense": "plain", "text": f"{odd} [a&b] </script>"}]
    page = visit(serve(data, suggest=[{"word": "a&b", "text": f"[a&b] {odd}"}]).url)
    page.click("[data-do=remove]")
    expect(page.locator(".group.fixed")).to_contain_text(odd)
    page.keyboard.type(f"\n{odd}\n")
    expect(page.locator("#remarks")).to_contain_text("<img")
    page.click("#revert")
    page.click("[data-tab=sentence]")
    page.fill("#sentence", f"a&b {odd}")
    expect(page.locator("#why")).to_contain_text(f"It gets {odd}")
    page.click("[data-do=label]")
    expect(page.locator("#label-text")).to_contain_text(odd)
    expect(page.locator("#label-senses")).to_contain_text(odd)
    expect(page.locator("img")).to_have_count(0)


def test_the_desk_fits_a_phone(serve, rules, records, visit):
    page = visit(serve(records).url, viewport={"width": 375, "height": 700})
    narrow_the_first_rule(page)
    expect(page.locator("#save")).to_be_in_viewport(ratio=1)
    expect(page.locator(".tally")).to_be_in_viewport(ratio=1)


def test_a_sense_named_like_a_key_has_that_key_and_a_known_one_is_not_added_again(serve, rules, news, visit):
    rules.write_text('WORD "bank"\n  SENSE 2\n  SENSE shore\n  SENSE 1\n')
    page = visit(serve(suggest=news).url)
    page.click(f"{BANK} [data-do=label]")
    expect(page.locator("#label-senses kbd")).to_have_text(["2", "3", "1"])
    for done, typed in enumerate(["1", "+Shore\n"], 1):
        page.keyboard.type(typed)
        expect(page.locator("#label-count")).to_contain_text(f"{done} labelled")
    lines = (rules.parent / "labels.jsonl").read_text().splitlines()
    assert [json.loads(line)["sense"] for line in lines] == ["1", "shore"]


def test_a_labeller_with_many_senses_stays_on_the_screen(serve, rules, news, visit):
    rules.write_text('WORD "bank"\n' + "".join(f"SENSE sense_{n}\n" for n in range(30)))
    page = visit(serve(suggest=news).url, viewport={"width": 400, "height": 800})
    page.click(f"{BANK} [data-do=label]")
    expect(page.locator("#label-senses button")).to_have_count(30)
    expect(page.locator("#labeller")).to_be_in_viewport(ratio=1)


def test_the_desk_drops_its_error_when_the_file_comes_back_unchanged(page, rules):
    narrow_the_first_rule(page)
    page.wait_for_event("response", lambda response: "/state" in response.url)
    away = rules.rename("away.rules")
    expect(page.locator("#alarm")).to_contain_text("cannot read")
    page.click("#save")
    expect(page.locator("#remarks")).to_contain_text("cannot read")
    away.rename(rules)
    expect(page.locator("#remarks")).not_to_contain_text("cannot read")
