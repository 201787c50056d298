import re
from pathlib import Path

import pytest
from driving import driven, shows

import wordmap
from wordmap.core.session import lessons


def lesson_of(text):
    Path("mine.toml").write_text(text, encoding="utf-8")
    return lessons.load_lesson("mine.toml")


async def start(app, lesson):
    from wordmap.tui.dialogs import lessons as dialogs

    app.call_later(dialogs.start, app, lesson)
    await app.settle()
    await app.settle()


@pytest.mark.parametrize("name", [*lessons.BUILT_IN[:-1], pytest.param("context", marks=pytest.mark.hub)])
async def test_each_lesson_runs_to_its_end_and_gives_the_learner_their_space_back(name, request):
    lesson = lessons.load_lesson(name)
    if lesson.space.startswith("model:"):
        request.getfixturevalue("hub")
        pytest.importorskip("onnxruntime", reason='a local model needs pip install ".[embed]"')
        wordmap.fetch(lesson.space)
    async with driven("toy#centre") as app:
        await app.type("dog - cat")
        await start(app, lesson)
        for number, step in enumerate(lesson.steps, 1):
            shows(app, f"{number} of {len(lesson.steps)}")
            assert app.state.space.name == (step.space or lesson.space)
            if step.guess:
                shows(app, "Hidden until you guess")
                assert not re.search(r"\d\.\d\d\d", app.text()), app.text()
                await app.enter(f"guess {number}")
                shows(app, rf"You guessed guess {number}\. \S")
            await app.enter(f"answer {number}" if step.question else "")
        assert (app.state.space.name, app.state.text, app.state.protocol) == (
            "toy#centre",
            "dog - cat",
            wordmap.Protocol(),
        )
        await app.keys("ctrl+s")
        shows(app, "Type your name")
        await app.enter("Student A")
    text = Path("wordmap-report.md").read_text(encoding="utf-8").split("<details>")[0]
    for number, step in enumerate(lesson.steps, 1):
        assert (f"guess {number}" in text, f"answer {number}" in text) == (bool(step.guess), bool(step.question))
    (marked,) = wordmap.mark(["wordmap-report.md"]).reports
    assert (marked.author, marked.answered, marked.reproduced) == ("Student A", marked.asked, True)


@pytest.mark.parametrize(
    ("view", "guess", "reply"),
    [
        ('query = "king - man + woman"', "Princess!", r"Princess is \d+th \(princess is 3rd\); queen is 1st"),
        ('query = "king - man + woman"', "king", "king is excluded, and would be 1st"),
        ('explain = "king - man + woman"', "zzz", "“zzz” is not among the built-in words"),
        ('probe = "doctor"', "I think the nurse", "nurse is 3rd; physician is 1st"),
        ('query = "hot ~ {cold, spicy}"', "I think spicy", "spicy is 2nd; cold is 1st"),
        ('query = "go : went :: {eat, dog} : {ate, cat}"', "2", "1 of 2 as expected"),
    ],
)
async def test_a_guess_gets_a_reply(view, guess, reply):
    async with driven(size=(120, 30)) as app:
        await start(app, lesson_of(f'[[step]]\n{view}\nguess = "?"'))
        await app.enter(guess)
        shows(app, reply)


async def test_choices_are_picked_by_letter_word_or_mouse_and_each_has_its_feedback():
    step = '[[step]]\n{} = "How many?"\nchoices = {{ "2" = "Too many.", "1" = "Just so." }}\n'
    async with driven("toy") as app:
        await start(app, lesson_of(step.format("guess") * 2 + step.format("question")))
        await app.enter("A")
        shows(app, r"You guessed 2\. Too many")
        await app.keys("enter")
        await app.enter("1")
        shows(app, r"You guessed 1\. Just so")
        await app.keys("enter")
        await app.click_on("a 2")
        shows(app, r"You chose 2\. Too many", "3 of 3")
        await app.keys("enter")
        assert [(e.remarks.guess, e.remarks.note) for e in app.state.session.entries()] == [
            ("2", ""),
            ("1", ""),
            ("", "2"),
        ]


async def test_a_step_without_a_space_uses_the_learners_and_only_what_was_written_on_is_kept():
    steps = '[[step]]\nspace = "sample"\nprobe = "nurse"\n[[step]]\nquery = "king"\nquestion = "Why?"\n'
    async with driven("toy", size=(140, 40)) as app:
        await app.do("add_probe")
        await app.enter("dog")
        await start(app, lesson_of(steps))
        shows(app, r"\[x\] nurse +\+ woman")
        await app.keys("enter")
        assert app.state.space.name == "toy"
        await app.keys("ctrl+j", "a", "ctrl+j", "b", "enter", "enter")
        assert [(e.title, e.spaces[0].name, e.remarks.note) for e in app.state.session.entries()] == [
            ("king", "toy", "a\nb"),
            ("Probe: dog (woman / man)", "toy", ""),
        ]
        shows(app, r"\[x\] dog")


async def test_a_lesson_leaves_the_learners_probes_and_pair_alone():
    async with driven() as app:
        app.state.set(pair=("she", "he"), ticked=frozenset({"nurse"}))
        await app.settle()
        before = app.state.session.entries()
        await start(app, lesson_of('[[step]]\nprobe = "doctor"\nprotocol = { exclude_inputs = false }'))
        assert app.state.session.entries() == before
        await app.keys("enter")
        assert (app.state.session.entries(), app.state.pair, app.state.ticked) == (before, ("she", "he"), {"nurse"})


@pytest.mark.parametrize(("choice", "step", "guesses"), [("They are mine", 2, ["kings"]), ("Start afresh", 1, [])])
async def test_a_later_sitting_may_go_on_with_earlier_answers(choice, step, guesses):
    lesson = lesson_of('[[step]]\nquery = "king"\nguess = "?"\n\n[[step]]\nquery = "zzz"\nguess = "?"\n')
    async with driven() as app:
        await start(app, lesson)
        await app.enter("kings")
        await app.keys("enter")
        shows(app, "2 of 2", "cannot run here", "fetch")
        await app.keys("enter")
        assert "last step" in app.said()
    async with driven() as app:
        await start(app, lesson)
        await app.click_on(choice)
        await app.settle()
        shows(app, f"{step} of 2")
        assert [entry.remarks.guess for entry in app.state.session.entries()] == guesses


@pytest.mark.parametrize(
    ("step", "remark"),
    [
        ('query = "zzz"', "not among the built-in words"),
        ('query = "{king, zzz} - man"', "Leaves out “zzz”"),
        ('query = "mean(king, zzz)"', "Leaves out “zzz”"),
        ('query = "king ~ {queen, zzz}"', "Leaves out “zzz”"),
        ('map = "{king, queen, zzz}"', "Leaves out “zzz”"),
        ('heatmap = "king, queen, zzz"', "Leaves out “zzz”"),
        ('bias = "weat-6"\nprotocol = { normalize = false }', "no effect"),
        ('bias = "weat-1"', "No figure"),
        ('query = "king - man"\nstep = 3', "the query has 2 steps"),
        ('query = "king"\naxes = ["man", "woman"]', "no effect"),
        ('question = "?"\nchoices = { yes = "", no = "No." }', "No feedback"),
        (f'text = "{"word " * 150}"', "split the step"),
        ('query = "king - man + woman = queen"\nguess = "Which?"', "gives the answer away"),
        ('query = "king - man + woman = queen"\nprotocol = { limit = 100 }', "not a candidate"),
        ('question = "?"\nchoices = { yes = "Yes." }', "two choices"),
        ('question = "?"\nchoices = { b = "B.", a = "A." }', "single letter"),
        ("", "empty"),
    ],
    ids=range(17),
)
def test_the_check_fails_on_what_a_learner_would_trip_over(command, step, remark):
    lesson_of(f"[[step]]\n{step}\n")
    output = command("lesson", "--check", "mine.toml", status=1).stdout
    assert remark in " ".join(output.split()) and "Step 1 needs mending" in output


def test_a_mistake_in_a_lesson_has_its_place():
    with pytest.raises(wordmap.WordmapError, match=r"line 6: .*qeury"):
        lesson_of('[[step]]\nquery = "king"\n\n[[step]]\ntext = "x"\nqeury = "man"\n')
