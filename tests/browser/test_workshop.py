"""A workshop's server, as strangers, participants and its host meet it. Every rating here is made up."""

import csv
import io
import re
from dataclasses import replace

import psutil
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus

from stylevis import jobs, ratings
from stylevis.analysis.audit import find_faults
from stylevis.analysis.comparison import rank_partners
from stylevis.analysis.maps import make_map
from stylevis.analysis.measuring import measure_sample_first
from stylevis.datasets import library
from stylevis.datasets.dataset import Dataset
from stylevis.ratings import rewrites, teams
from stylevis.taxonomy import tags
from stylevis.ui.shell import HOSTS_PAGE, PAGES
from stylevis.workshop import limits, room
from tests import samples
from tests.browser import wire
from tests.browser.driver import Server, choose, download, new_page, settle

HOSTS_WORDS = re.compile(
    r"Remove|Fetch|Add your|Report|CSV|Export|Import|Train|Evaluate|Analyse|repaired"
    r"|Results|New study|A file|Measure emb|Workshop$"
)
PHONE = {
    "viewport": {"width": 390, "height": 664},
    "user_agent": "Mozilla/5.0 (iPhone; CPU iPhone OS 17_0 like Mac OS X) Mobile/15E148 Safari/604.1",
    "is_mobile": True,
    "has_touch": True,
}


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("workshop")
    with Server(
        folder, "--workshop", "--no-warm", "--host", "127.0.0.1", STYLEVIS_HOME=str(folder / "home")
    ) as running:
        yield running
    assert "Traceback" not in running.log, running.log


@pytest.fixture
def enter(browser, server, home):
    """Sign in as a person would, from a link to a page."""
    contexts = []
    if not library.exists("small"):
        small = samples.saved(samples.pairs(8).sample(40, replace=True, random_state=0), "small")
        library.save(Dataset(replace(small.info, name="rude", offensive=True), small.rows))

    def sign_in(name, link="datasets", width=1400):
        screen = PHONE if width == 390 else {"viewport": {"width": width, "height": 1100}}
        contexts.append(context := browser.new_context(**screen))
        page, workshop = new_page(context), room.stored()
        page.set_default_timeout(120_000)
        page.goto(f"{server.url}/{link}")
        page.locator("input[name=code]").fill(workshop.secret if link == "host" else workshop.code.lower())
        page.get_by_label("Your name").fill(name)
        page.get_by_role("button").click()
        page.wait_for_selector(".sv-finding")
        settle(page)
        return page

    yield sign_in
    for context in contexts:
        context.close()


def go(page, title):
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
    expect(page.locator("h1")).to_contain_text(title)
    settle(page)


def answer(page, *choices):
    for question, choice in enumerate(choices):
        page.get_by_test_id("stForm").get_by_test_id("stButtonGroup").nth(question).get_by_text(
            choice, exact=True
        ).click()
    page.get_by_role("button", name="Save and go on").click()
    settle(page)


def test_without_the_code_nothing_opens(browser, server):
    page, workshop = browser.new_page(), room.stored()
    for entry in (*PAGES, HOSTS_PAGE):
        assert page.goto(f"{server.url}/{entry.url}?dataset=bible").status == 401
        expect(page.get_by_label("Join code")).to_be_visible()
        assert not page.locator("script").count() and workshop.code not in page.content()
    page.close()
    for path in (
        "/media/any.csv",
        "/static/js/index.js",
        "/_stcore/host-config",
        "/_stcore/metrics",
        "/index.html",
    ):
        assert wire.request(server.port, "GET", path, "stylevis_pass=made.up").status == 401
    with pytest.raises(InvalidStatus):
        wire.Client(server.port, "")
    assert workshop.code in server.log and workshop.secret in server.log and "█" in server.log


@pytest.mark.slow
def test_a_participant_reaches_no_action_of_the_host(enter, server):
    page = enter("Ada <b>", "browse?dataset=small")
    expect(page.locator(".sv-finding")).to_contain_text("40 pairs")
    page.reload()
    expect(page.get_by_text("You are here as Ada <b>.")).to_be_visible()
    for entry in PAGES:
        go(page, entry.title)
        controls = page.locator("button, a, label").all_inner_texts()
        assert (
            not list(filter(HOSTS_WORDS.search, controls)) and not page.locator("input[type=file]").count()
        ), entry
        assert not page.locator(".sv-notice.error").count(), entry
    assert not jobs.started(measure_sample_first, find_faults, make_map, rank_partners)
    page.goto(f"{server.url}/workshop")
    settle(page)
    assert not page.locator(".sv-code").count()

    workshop = room.stored()
    assert wire.request(server.port, "POST", "/host", code=workshop.code, name="Ada").status == 403
    host = wire.Client(server.port, wire.join(server.port, workshop.secret, "The host", "/host"))
    host.open("datasets", "dataset=small")
    guest = wire.Client(server.port, wire.join(server.port, workshop.code, "Bo"))
    guest.open("datasets", "dataset=small")
    remove = host.widget("button", "Remove this dataset")
    assert remove
    guest.run(remove)
    assert library.exists("small")
    assert wire.request(server.port, "PUT", "/_stcore/upload_file/a/b", guest.cookie).status == 403
    for name, query in [("datasets", ""), ("experiments", "view=GPT-2"), ("experiments", "view=PGST")]:
        assert "Train on" in host.open(name, query) or not query
        assert not [each for each in host.of_kind("text_input") if re.search("folder|file|Base", each.label)]


def test_a_participant_on_a_phone_lands_on_three_choices(enter):
    page = enter("Phone", "", width=390)
    expect(page.get_by_text("Welcome, Phone.")).to_be_in_viewport()
    for choice in ("Try a transfer", "Tag a dataset", "Rate outputs"):
        expect(page.get_by_role("button", name=choice)).to_be_in_viewport()
    page.get_by_role("button", name="Tag a dataset").click()
    expect(page.locator("h1")).to_contain_text("Taxonomy")
    expect(page.get_by_role("button", name="Save", exact=True)).to_be_in_viewport()
    page.get_by_test_id("stExpandSidebarButton").tap()
    page.get_by_test_id("stSidebarNav").get_by_role("link", name="Browse").tap()
    expect(page.get_by_test_id("stSidebarNav")).not_to_be_in_viewport(timeout=10_000)


@pytest.mark.slow
def test_the_host_frees_a_name_from_the_list_and_its_device_is_signed_out(enter):
    old_device, host = enter("Mover", "browse"), enter("Host", "host")
    choose(host, "Somebody changed device", "Mover")
    host.get_by_role("button", name="Free the name").click()
    expect(host.get_by_text("old device is signed out")).to_be_visible()
    old_device.get_by_test_id("stSidebarNav").get_by_role("link", name="Taxonomy").click()
    expect(old_device.get_by_role("alert")).to_contain_text("The host has freed the name Mover")
    old_device.reload()
    expect(old_device.locator("input[name=code]")).to_be_visible()
    expect(enter("Mover", "browse").get_by_text("You are here as Mover.")).to_be_visible()


def test_offensive_data_is_hidden_until_the_host_allows_it(enter, server):
    guest = wire.Client(server.port, wire.join(server.port, room.stored().code, "Cy"))
    assert "no dataset “rude”" in guest.open("browse", "dataset=rude")
    for page in ("datasets", "taxonomy", "compare", "divergence", "playground"):
        guest.open(page)
        assert b"rude" not in guest.received and b"toxic" not in guest.received, page
    host = enter("The host", "host")
    expect(host.locator(".sv-code")).to_have_text(room.stored().code)
    host.get_by_text("Show offensive datasets").click()
    settle(host)
    assert "rude holds offensive text" in guest.open("browse", "dataset=rude")


def test_length_and_rate_are_limited_for_each_person(server):
    guest, other = (
        wire.Client(server.port, wire.join(server.port, room.stored().code, name)) for name in ("Di", "Ed")
    )
    guest.open("playground")
    said = guest.transfer("Thou hast it." + " " * limits.LONGEST_TEXT + "zebra")
    assert "zebra" not in said and "Your text has 518 characters" in said
    assert any("a lot of transfers" in guest.transfer(f"No {number}.") for number in range(60))
    other.open("playground")
    assert "You have my book." in other.transfer("Thou hast my book.")


def test_a_participant_opens_the_charts_under_a_transfer(enter):
    page = enter("Curious", "playground")
    expect(page.locator(".sv-output ins").first).to_be_visible()
    settle(page)
    assert not page.get_by_test_id("stPlotlyChart").count()
    page.get_by_text("archaic-to-modern beside the pairs of bible").click()
    expect(page.get_by_test_id("stPlotlyChart").first).to_contain_text("this output")
    page.locator("textarea").fill("Thou hast my book.")
    page.get_by_role("button", name="Transfer").click()
    expect(page.locator(".sv-output")).to_have_text("You have my book.")
    expect(page.get_by_text("have 43% of their words and marks in common")).to_be_visible()


@pytest.mark.slow
def test_a_study_is_rated_on_a_phone_and_outlives_a_killed_server(enter, server, tmp_path):
    (file := tmp_path / "pairs.csv").write_text(
        "source,target\n" + "".join(f"<i>old {n}</i>,new {n}\n" for n in range(9))
    )
    host, phone = enter("The host", "host"), enter("Flo", "rating", width=390)
    go(host, "Rating")
    choose(host, "Outputs from", "A file")
    host.get_by_text("pgst", exact=True).click()
    settle(host)
    host.locator("input[type=file]").set_input_files(file)
    for label, value in [
        ("Texts for each person", "2"),
        ("The originals' style", "*old*"),
        ("The outputs' style", "new"),
    ]:
        host.get_by_label(label).fill(value)
        host.keyboard.press("Enter")
        settle(host)
    host.get_by_role("button", name="Make the study").click()
    expect(host.get_by_text("The study study-1 is ready")).to_be_visible()
    expect(host.get_by_role("button", name="Start rating")).to_be_visible()

    phone.get_by_role("button", name="Start rating").click()
    for part in (phone.locator(".sv-item"), phone.get_by_role("button", name="Save and go on")):
        expect(part).to_be_in_viewport(ratio=1, timeout=20_000)
    answer(phone, "Yes")
    expect(phone.get_by_text("Answer all four questions")).to_be_visible()
    ratings.set_open(ratings.get("study-1"), False)
    answer(phone, *["No"] * 3, "*old*")
    expect(phone.get_by_text("this answer was not saved")).to_be_visible()
    ratings.set_open(ratings.get("study-1"), True)
    answer(phone)
    expect(phone.get_by_text("1 of 2 rated")).to_be_visible()
    assert phone.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
    tagger, typist = enter("Gus", "taxonomy?dataset=small"), enter("Hal", "playground")
    tagger.locator(".st-key-question-domain input").first.fill("errands")
    tagger.get_by_role("button", name="Save", exact=False).first.click()
    expect(tagger.get_by_text("Saved 1 change")).to_be_visible()
    tagger.locator(".st-key-question-period input").first.fill("unsaved")
    tagger.keyboard.press("Enter")
    typist.get_by_label("Your text").fill("Thou hast my book.")
    typist.keyboard.press("Control+Enter")
    expect(typist.locator(".sv-output")).to_have_text("You have my book.")

    server.stop()
    phone.wait_for_selector("[data-test-connection-state]:not([data-test-connection-state=CONNECTED])")
    server.start()
    for page in (phone, tagger, typist, host):
        page.wait_for_selector("[data-test-connection-state=CONNECTED]")
        settle(page)
    assert tags.stored("small")["Gus"]["domain"].value == "errands"
    tagger.get_by_role("button", name="Save", exact=False).first.click()
    typist.get_by_role("button", name="Transfer").last.click()
    settle(tagger)
    assert tags.stored("small")["Gus"]["period"].value == "unsaved"
    settle(typist)
    expect(typist.locator(".sv-output")).to_have_text("You have my book.")
    answer(phone, *["Yes"] * 3, "new")
    phone.get_by_role("button", name="Go back").click()
    expect(phone.get_by_role("radio", name="new")).to_be_checked()
    answer(phone, "Yes", "No")  # the first tap clears an answer
    expect(phone.get_by_text("Answer all four questions")).to_be_visible()
    answer(phone, "Yes")
    expect(phone.get_by_text("That is all of yours")).to_be_visible()
    assert not teams.ratings(ratings.get("study-1"), "Flo")[-1].answers["meaningful"]
    for name in ("Ivy", "Jo"):
        rater = wire.Client(server.port, wire.join(server.port, room.stored().code, name))
        rater.open("rating")
        assert [rater.rate([1, 1, 1, 0]), rater.rate([0, 0, 0, 1])] == [1, 2]
    host.get_by_text("Results", exact=True).click()
    expect(host.get_by_text("Agreement: kappa")).to_be_visible()
    settle(host)
    kappas = download(host, host.locator(".st-key-csv-study-1-kappa button")).decode("utf-8-sig")
    assert [(row["texts"], float(row["fluent"])) for row in csv.DictReader(io.StringIO(kappas))] == [("2", 1)]
    assert len(teams.ratings(ratings.get("study-1"))) == 6


def press(page, label):
    page.get_by_role("button", name=label).first.click()
    settle(page)


@pytest.mark.slow
def test_the_room_writes_votes_and_sees_the_names_through_a_killed_server(enter, server):
    host = enter("The host", "host", 1280)
    host.goto(f"{server.url}/rating?view=New+study")
    host.get_by_text("write", exact=True).click()
    settle(host)
    host.get_by_label("Name of the study").fill("contest")
    host.get_by_label("Sources").fill("2")
    for system in ("references", "copy"):
        choose(host, "Systems to rate", system)
        host.keyboard.press("Escape")
    press(host, "Make the study")
    host.get_by_text("Steps", exact=True).click()
    phones = {name: enter(name, "rating?study=contest", 390) for name in ("Una", "Vic")}
    for name, phone in phones.items():
        press(phone, "Start writing")
        expect(phone.get_by_text("Your text is kept")).to_be_visible()
        for words in ("<b>kind</b>", "rude" if name == "Vic" else "fine"):
            phone.get_by_label("Your rewrite").fill(f"{name} is {words}")
            press(phone, "Save and go on")
        expect(phone.get_by_text("That is all of them")).to_be_visible()
    host.reload()
    expect(host.get_by_text("4 to read")).to_be_visible()
    [rude] = [each for each in rewrites.every(ratings.get("contest")) if "rude" in each.text]
    host.locator(f".st-key-review-{rude.id}-False button").click()
    press(host, "Approve these 3")
    press(host, "Start the voting")
    projector = new_page(host.context)
    projector.goto(f"{server.url}/rating?study=contest&view=Projector")

    def vote(name):
        form = phones[name].get_by_test_id("stForm")
        form.get_by_role("radio", name="A", exact=True).wait_for()
        expect(form.get_by_text("The original")).to_be_in_viewport()
        assert not re.search(rf"rude|{name} is|the room|references|\bcopy\b", form.inner_html())
        form.get_by_role("radio", name="A", exact=True).click()
        press(phones[name], "Save and go on")

    for name in phones:
        vote(name)
    expect(projector.get_by_text("2 votes so far")).to_be_visible()
    on_show = phones["Una"].get_by_test_id("stForm").inner_text()
    server.stop()
    host.wait_for_selector("[data-test-connection-state]:not([data-test-connection-state=CONNECTED])")
    server.start()
    for page in (*phones.values(), host):
        page.wait_for_selector("[data-test-connection-state=CONNECTED]")
        settle(page)
    assert phones["Una"].get_by_test_id("stForm").inner_text() == on_show
    for name, left in (
        ("Una", 4),
        ("Vic", 6),
    ):  # 2 between the systems, 2 for each of the other's rewrites, 1 check
        for _ in range(left):
            vote(name)
        expect(phones[name].get_by_text("That is all of yours")).to_be_visible()
    expect(projector.get_by_text("10 votes so far")).to_be_visible()
    assert not re.search("the room|references|copy", projector.locator(".sv-ranking").inner_text())
    press(host, "Reveal the names")
    expect(projector.locator(".sv-ranking")).to_contain_text("the room")
    expect(phones["Una"].get_by_text("Voting is over")).to_be_visible()
    press(host, "Save the dataset")
    assert sorted(library.load("contest-room").rows["target"]) == [
        "Una is <b>kind</b>",
        "Una is fine",
        "Vic is <b>kind</b>",
    ]
    host.get_by_role("link", name="Changes of contest-room").click()
    expect(host.locator(".sv-finding")).to_contain_text(re.compile("archaic.* modern"))
    projector.get_by_text("Results", exact=True).click()
    expect(projector.get_by_text("Wins on overall")).to_be_visible()
    settle(projector)
    ratings.set_open(ratings.get("contest"), False)


def test_a_participant_corrects_their_name_and_signs_out(enter):
    page = enter("Tpyo")
    page.get_by_text("Correct my name, or sign out").click()
    page.get_by_label("Your name").fill("Typo")
    page.get_by_role("button", name="Correct my name").click()
    expect(page.get_by_text("You are here as Typo.")).to_be_visible()
    page.get_by_text("Correct my name, or sign out").click()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Join code")).to_be_visible()
    expect(enter("Typo").get_by_text("You are here as Typo.")).to_be_visible()


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="needs Linux's limits on another process")
def test_a_disk_that_takes_no_more_gives_a_message_and_damages_nothing(server):
    guest = wire.Client(server.port, wire.join(server.port, room.stored().code, "Lu"))
    guest.open("taxonomy", "dataset=bible")
    assert guest.tag("before")
    process = psutil.Process(server.process.pid)
    usual = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (0, usual[1]))
    try:
        assert (
            not guest.tag("during") and "If the disk is full" in guest.text and not guest.of_kind("exception")
        )
        assert str(server.folder) not in guest.text and tags.stored("bible")["Lu"]["domain"].value == "before"
    finally:
        process.rlimit(psutil.RLIMIT_FSIZE, usual)
    assert guest.tag("during") and tags.stored("bible")["Lu"]["domain"].value == "during"


def test_guessing_is_slowed_even_for_the_right_code(server):
    statuses = [wire.request(server.port, "POST", "/join", code="WRONG", name="Kit").status for _ in range(7)]
    assert statuses[0] == 403 and statuses[-1] == 429
    assert "Wait" in wire.request(server.port, "POST", "/join", code=room.stored().code, name="Kit").text
