"""Our verifier and printer beside Paddle's."""

import random

import pytest

import pirlib
from tests.edits import single_edit
from tests.paddle.harness import in_paddle
from tests.support import CORPUS, codes

EDITS = 3000


def sound_programs(release):
    programs = sorted((CORPUS / release).glob("*/inference.json"))
    return [path for path, verdict in in_paddle(release, "verify", programs).items() if verdict == "ok"]


def we_reject(data, release):
    try:
        return bool(codes(pirlib.verify(pirlib.loads(data), release=release), "error"))
    except pirlib.FormatError:
        return True


@pytest.mark.parametrize("release", ["3.0.0", "3.3.1"])
def test_every_edit_that_paddle_rejects_gets_an_error(release, tmp_path):
    seeded, originals, edits = random.Random(release), sound_programs(release), {}
    for number in range(EDITS):
        original, path = seeded.choice(originals), tmp_path / f"{number}.json"
        name, data = single_edit(original.read_bytes(), seeded)
        path.write_bytes(data)
        edits[path] = f"{original.parent.name}: {name}"

    rejected = {path: verdict for path, verdict in in_paddle(release, "verify", list(edits)).items() if verdict != "ok"}

    print(f"Paddle {release} rejects {len(rejected)} of {EDITS}")
    assert len(rejected) > EDITS / 2
    assert [(edits[path], why) for path, why in rejected.items() if not we_reject(path.read_bytes(), release)] == []


def test_our_text_is_paddles():
    texts = in_paddle("3.3.1", "text", sound_programs("3.3.1"))
    # Paddle interns 0.0 and -0.0 as one attribute, so it prints whichever its process saw first.
    paddles = {path: text.replace(":-0}", ":0}") for path, text in texts.items()}
    assert {path: str(pirlib.loads(path.read_bytes())).replace(":-0}", ":0}") for path in texts} == paddles
