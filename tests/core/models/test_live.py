"""A model as a source, and as the maker of a saved space, on a model whose vectors can be worked out by hand."""

import json
import shutil
from pathlib import Path

import examples
import numpy as np
import pytest
import tiny_model
from driving import driven, shows
from msgspec import structs
from safetensors.numpy import save_file

import wordmap
from wordmap.core.analyses.heatmap import read_groups, write_groups
from wordmap.core.analyses.layers import Layers
from wordmap.core.arrays import cosine
from wordmap.core.errors import Cancelled, DownloadNeeded
from wordmap.core.formats.probe_files import split_words
from wordmap.core.models.token_model import TokenModel
from wordmap.core.progress import SILENT
from wordmap.core.query.free_text import with_sentences_quoted
from wordmap.core.report import document
from wordmap.core.session.entry import Entry
from wordmap.core.sources.model_rows import ModelRows
from wordmap.core.space.provenance import ModelRecord

MIXING = 0.5
PROMPTS = {"prompts": {"query": "query: ", "passage": "passage: "}}
TEXTS = ["mouse", "sofa", "used sofa", "used mouse", "a b c", "queen"]


def text_vector(*tokens, layer=2):
    return tiny_model.states("[CLS]", *tokens, "[SEP]", mixing=MIXING)[layer].mean(axis=0)


def word_vector(tokens, span, layer=2):
    return tiny_model.states("[CLS]", *tokens, "[SEP]", mixing=MIXING)[layer][1:][span].mean(axis=0)


@pytest.fixture
def model():
    return f"model:{tiny_model.make(mixing=MIXING)}"


@pytest.fixture
def small(model):
    Path("list.txt").write_text("\n".join([*TEXTS, *examples.TOY]))
    return f"{model}#words=list.txt"


@pytest.fixture
def embedded(monkeypatch):
    """All that reaches the model."""
    texts = []
    embed = TokenModel.embed
    monkeypatch.setattr(
        TokenModel, "embed", lambda self, given, *rest: texts.extend(given) or embed(self, given, *rest)
    )
    return texts


def test_a_cosine_is_live_and_does_not_wait_for_the_candidates(model, embedded):
    space = wordmap.load(model)
    result = wordmap.query(space, "used sofa, mouse? ~ mouse")
    assert result.cosine == pytest.approx(cosine(text_vector("used", "sofa", ",", "mouse", "?"), text_vector("mouse")))
    assert "Embedded live: “used sofa, mouse?”." in result.notes
    wordmap.heatmap(space, ["sofa", "used sofa"])
    count = len(embedded)
    wordmap.query(space, "used sofa, mouse? ~ mouse")
    assert len(embedded) == count < 600


def test_candidates_are_embedded_once_with_progress_and_survive_a_cancel(model, embedded, command):
    space = wordmap.load(model)
    progress = wordmap.Progress(lambda label, share: "candidates" in label and share > 0.5 and progress.cancel())
    with pytest.raises(Cancelled):
        space.wait(progress)
    result = wordmap.query(space, "used sofa = used mouse", k=3)
    assert len(space) == 21_060 < len(embedded) < len(space) + 1100
    scores = (space.rows / space.lengths[:, None]) @ text_vector("used", "sofa")
    assert result.neighbours[0].word.lower() == space.words[int(scores.argmax())].lower()
    own = cosine(text_vector("used", "mouse"), text_vector("used", "sofa")) * np.linalg.norm(
        text_vector("used", "sofa")
    )
    assert result.expected.would_rank == 1 + (scores > own).sum() and result.label == '"used sofa" (live)'
    embedded.clear()
    command("query", "king - man + woman", "-v", model)
    assert not embedded


def test_the_candidates_can_be_ones_own(small, model, command):
    assert list(wordmap.load(small).words)[:6] == TEXTS
    by_among = command("query", "sofa used", "-v", model, "--among", "list.txt", "--format", "json").records()
    Path("commas.txt").write_text("a, b\nc, d\n")
    assert "c, d" in command("query", "sofa", "-v", model, "--among", "commas.txt").stdout
    assert by_among[0]["neighbours"][0]["word"] == wordmap.query(small, "sofa used").neighbours[0].word == "used sofa"


def test_a_text_that_is_cut_or_unreadable_is_named(command):
    model = f"model:{tiny_model.make(tokenizer_config={'model_max_length': 6})}"
    Path("list.txt").write_text("a b c d e f g\nsofa\n")
    assert "first 6 tokens" in wordmap.load(f"{model}#words=list.txt").notes[0]
    command("query", "g f e d c b a", "-v", f"{model}#words=list.txt", "-o", "report.md")
    assert "only the first 6 tokens of “g f e d c b a”" in Path("report.md").read_text(encoding="utf-8")
    assert "among the first 6" in command("query", 'g @ "a b c d e f g" ~ a', "-v", model, status=1).stderr
    assert "cannot read “🍕”" in command("query", "🍕 ~ a", "-v", model, status=1).stderr


@pytest.mark.parametrize(
    ("typed", "tokens", "span"),
    [
        ('sofa @ "used sofa."', ["used", "sofa", "."], slice(1, 2)),
        ('SOFA @ "Sofa, used"', ["sofa", ",", "used"], slice(0, 1)),
        ("ab @ mouse ab abc", ["mouse", "a", "##b", "a", "##b", "##c"], slice(1, 3)),
        ('"used sofa" @ "a used sofa"', ["a", "used", "sofa"], slice(1, 3)),
        ('sofa @ "sofa used [sofa]"', ["sofa", "used", "sofa"], slice(2, 3)),
    ],
)
def test_a_word_in_its_context_is_the_mean_of_its_tokens(small, typed, tokens, span):
    raw = wordmap.Protocol(normalize=False)
    assert wordmap.vector(small, typed, raw).values == pytest.approx(word_vector(tokens, span), abs=1e-5)
    echoed = wordmap.query(small, f"2*{typed} - mouse").parsed
    assert wordmap.query(small, echoed).parsed == echoed


def test_a_context_works_in_every_list_of_words(small):
    word = 'sofa @ "used, old; sofa"'
    assert read_groups(f"{word}, mouse; a") == read_groups(write_groups(((word, "mouse"), ("a",))))
    assert split_words(f"{word} mouse") == split_words(f"{word}, mouse") == (word, "mouse")
    assert wordmap.heatmap(small, [word, "mouse"]).cosines[0][1] == pytest.approx(
        wordmap.query(small, f"{word} ~ mouse").cosine
    )


@pytest.mark.parametrize(
    ("typed", "message"),
    [('sof @ "used sofa"', "is not a word of"), ('sofa @ "sofa, sofa"', "twice"), ("sofa @", "add a context")],
)
def test_a_context_that_does_not_show_the_word_is_refused(small, typed, message):
    with pytest.raises(wordmap.WordmapError, match=message):
        wordmap.query(small, typed)


def test_static_vectors_have_no_contexts_and_no_layers():
    with pytest.raises(wordmap.WordmapError, match="one vector in every context"):
        wordmap.query("toy", 'king @ "the king"')
    with pytest.raises(wordmap.WordmapError, match="Only a model has layers"):
        wordmap.load("toy#layer=1")


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("Is it open? ~ Yes, it is (now)", '"Is it open?" ~ "Yes, it is (now)"'),
        ('she said "no" (twice)', '"she said ""no"" (twice)"'),
        *((text, f'"{text}"') for text in ("It is minus five", "The key is to practise as often as it is to rest")),
        *((text, text) for text in ("king minus man plus woman", "king -man +woman")),
        ("a C++ compiler - C", '"a C++ compiler" - C'),
        *((text, text) for text in ("mean(a b, c) ~ d", "(a b + c d)/2", "{a, b + c d, e + f} ~ g", '"a, b" ~ c')),
        *((text, text) for text in ("man is to king as woman is to ?", "New York : USA :: Paris : ?", "a - b = ?")),
    ],
)
def test_sentences_need_no_quotes(typed, read):
    assert with_sentences_quoted(typed) == read


def test_layers_are_the_hidden_states_from_one_pass(small, embedded):
    result = wordmap.layers(small, 'sofa @ "used sofa" ~ sofa @ "sofa mouse"')
    for each in result.layers:
        sides = (
            word_vector(["used", "sofa"], slice(1, 2), each.layer),
            word_vector(["sofa", "mouse"], slice(0, 1), each.layer),
        )
        assert each.cosines[0] == pytest.approx(cosine(*sides), abs=1e-6)
    assert [each.layer for each in result.layers] == [0, 1, 2] and result.layers[0].random < result.layers[2].random
    embedded.clear()
    ranked = wordmap.layers(small, "used sofa - sofa + mouse = used mouse")
    assert embedded.count("a b c") == 1
    for each in ranked.layers:
        alone = wordmap.query(f"{small}#layer={each.layer}", "used sofa - sofa + mouse = used mouse")
        assert (each.rank, each.first) == (alone.expected.rank, alone.neighbours[0].word)
    assert wordmap.load(small, layer=0).vector("sofa") == pytest.approx(text_vector("sofa", layer=0), abs=1e-6)
    with pytest.raises(wordmap.WordmapError, match="from 0 to 2"):
        wordmap.load(f"{small}#layer=3")


def test_a_step_changes_typed_text_as_it_changes_the_rows(small):
    for step in ("centre", "all-but-the-top=2", "debias"):
        space = wordmap.load(f"{small}#{step}")
        assert wordmap.query(space, '"used  sofa" ~ "used sofa"').cosine == pytest.approx(1)
    wordmap.convert(f"{small}#centre", "centred.npz")
    assert wordmap.load("centred.npz").live is None


def test_a_bias_test_takes_typed_sentences(small):
    targets = '[targets]\nx = ["a sofa", "b sofa"]\ny = ["a mouse", "b mouse"]\n'
    Path("p.toml").write_text(targets + '[attributes]\na = ["sofa", "used sofa"]\nb = ["mouse", "x mouse"]')
    result = wordmap.bias(small, "p.toml")
    assert result.effect_size > 1 and result.missing == () and result.lists[0].made == ("a sofa", "b sofa")


def test_every_feature_runs_on_a_model_shows_its_wait_and_replays_elsewhere(small, model, monkeypatch, home):
    wait = ModelRows.wait

    def never_in_silence(self, progress):
        assert self.ready or progress is not SILENT
        return wait(self, progress)

    typed = ("a sofa", *examples.TOY[1:3], 'sofa @ "used sofa"', *examples.TOY[4:])
    requests = [*examples.requests(typed), Layers("a sofa ~ {mouse, sofa}"), Layers("a sofa - man + woman = queen")]
    entries = []
    with monkeypatch.context() as patch:
        patch.setattr(ModelRows, "wait", never_in_silence)
        for request in requests:
            shutil.rmtree(home / "stores", ignore_errors=True)
            spaces = [wordmap.load(small), wordmap.load(f"{small}#layer=1")][: request.spaces_needed]
            entries.append(Entry.of(request, spaces, request.run(spaces, wordmap.Progress())))
    document.export(entries, Path("report.md"))
    assert str(Path.cwd()) not in Path("report.md").read_text(encoding="utf-8")
    monkeypatch.setenv("WORDMAP_HOME", str(home.with_name("elsewhere")))
    assert wordmap.replay("report.md", small, f"{small}#layer=1").differences == ()


@pytest.mark.parametrize("step", ["", "#layer=1", "#centre"])
def test_a_report_finds_its_model_again(model, command, step):
    command("query", "used sofa", "a sofa ~ b", "-v", model + step, "-o", "report.md")
    assert wordmap.replay("report.md").reproduced
    command("cache", "clear", "stores")
    assert wordmap.replay("report.md").reproduced


@pytest.mark.parametrize("out", ["out.npz", "out.parquet"])
def test_what_was_embedded_is_searched_with_the_same_model_and_the_querys_prompt(out, embedded):
    space = wordmap.embed(TEXTS, out, tiny_model.make(mixing=MIXING, config_sentence_transformers=PROMPTS))
    assert space.vector("sofa") == pytest.approx(text_vector("passage", ":", "sofa"), abs=1e-6)
    embedded.clear()
    wordmap.query(out, "sofa")
    assert not embedded
    for typed in ("sofa used", '"query: sofa used"'):
        hit = wordmap.query(out, typed).neighbours[0]
        assert hit.score == pytest.approx(cosine(text_vector("query", ":", "sofa", "used"), space.vector(hit.word)))


def test_the_model_of_marked_lines_passes_the_check():
    wordmap.embed(["used [sofa]", "[mouse] used", "a [b] c"], "out.npz", tiny_model.make(mixing=MIXING), marked=True)
    assert wordmap.query("out.npz#model=m", 'sofa @ "used sofa"').neighbours[0].score == pytest.approx(1)


def test_a_model_that_has_moved_or_changed_is_not_guessed_at(command):
    wordmap.embed(TEXTS, "out.npz", tiny_model.make(mixing=MIXING))
    Path("m").rename("moved")
    tiny_model.make(mixing=9)
    assert "--model FOLDER" in command("query", "sofa used", "-v", "out.npz", status=1).stderr
    command("query", "sofa used", "-v", "out.npz", "--model", "moved")


@pytest.mark.parametrize("prompt", [[], ["passage", ":"]], ids=["no prompt", "prompt"])
def test_a_named_model_is_checked_against_the_rows(prompt):
    folder = tiny_model.make(mixing=MIXING, config_sentence_transformers=PROMPTS)
    words = list("abcdefgh")
    rows = np.array([text_vector(*prompt, word) for word in words])
    space = wordmap.load(words, rows, model=folder)
    typed = text_vector(*(["query", ":"] if prompt else []), "sofa")
    assert wordmap.query(space, "sofa ~ a").cosine == pytest.approx(cosine(typed, rows[0]), abs=1e-6)
    for wrong, message in ((rows[::-1], "did not make"), (rows[:, :8], "16 dimensions")):
        with pytest.raises(wordmap.WordmapError, match=message):
            wordmap.load(words, wrong, model=folder)


@pytest.fixture
def from_the_hub(monkeypatch):
    """A saved space that names a model which is not here. Any use of the hub is an error."""
    monkeypatch.delattr("wordmap.core.formats.hub.Repository.__init__")
    space = wordmap.load(TEXTS, np.eye(6))
    record = ModelRecord(name="owner/absent", place="hub", revision="a" * 40)
    ref = structs.replace(space.ref, provenance=structs.replace(space.provenance, model=record))
    wordmap.convert(structs.replace(space, ref=ref), "out.npz")
    return "out.npz"


def test_no_file_starts_a_download(from_the_hub, command):
    command("query", "sofa", "-v", from_the_hub)
    assert f"wordmap fetch model:owner/absent@{'a' * 40}" in command("query", "x", "-v", from_the_hub, status=1).stderr
    for source in ("model:owner/absent", "hf:owner/absent", "toy#model=owner/absent"):
        Path("lesson.toml").write_text(f'space = "{source}"\n[[step]]\nquery = "king"')
        assert "wordmap fetch" in " ".join(command("lesson", "--check", "lesson.toml", status=1).stderr.split())
    with pytest.raises(DownloadNeeded):
        wordmap.query(from_the_hub, "x")


async def test_the_app_asks_before_it_downloads(from_the_hub):
    async with driven(from_the_hub, size=(100, 30)) as app:
        await app.type("a couch")
        shows(app, "Enter offers to download")
        await app.keys("enter")
        shows(app, "Download it from huggingface.co")


async def test_the_app_embeds_what_is_typed_and_shows_its_layers(small):
    async with driven(small, size=(100, 30)) as app:
        await app.type("sofa used")
        shows(app, r"\(live\)", "1 +used sofa")
        app.state.link_chosen.emit(Layers('sofa @ "used sofa" ~ sofa @ "sofa mouse"'))
        await app.settle()
        shows(app, r"\[Layers\]", r"0 +1\.000")


def test_a_word_of_several_tokens_is_the_mean_of_its_pieces():
    Path("t").mkdir()
    Path("t/tokenizer.json").write_text(json.dumps(tiny_model.TOKENIZER))
    save_file({"wte.weight": tiny_model.TABLE}, "t/model.safetensors")
    result = wordmap.query("t", "cab", wordmap.Protocol(normalize=False), k=60)
    mean = tiny_model.states("c", "##a", "##b")[0].mean(axis=0)
    assert result.label == "cab (c + ##a + ##b)" and {hit.word for hit in result.excluded} == {"c", "##a", "##b"}
    assert result.neighbours[0].score == pytest.approx(
        cosine(mean, wordmap.load("t").vector(result.neighbours[0].word))
    )
    with pytest.raises(wordmap.WordmapError, match="is not in t"):
        wordmap.query("t", "🍕")
