"""A kill, Ctrl-C or full disk, wherever it strikes, leaves a whole file: the earlier one or the new one."""

import json
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

import rulewsd

resource = pytest.importorskip("resource")

# The process signals itself just before the nth step that would change a file of this folder.
SIGNALLED = """
import os, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts by ignoring it
number, steps = int(sys.argv.pop(1)), [int(sys.argv.pop(1))]
def watch(event, details):
    changes = event in ("os.rename", "os.remove", "os.chmod") or event == "open" and details[2] & os.O_WRONLY
    if changes and os.path.dirname(os.path.realpath(str(details[0]))) == os.getcwd():
        steps[0] -= 1
        if steps[0] == 0:
            os.kill(os.getpid(), number)
sys.addaudithook(watch)
"""
# No file can grow past 200 bytes. The write fails as on a full disk, or the process dies in the midst of it.
CRAMPED = """
import resource, signal, sys
signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv.pop(1)))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))
"""
COMMANDS = {
    "senses.rules": ("learn", "more.jsonl"),
    "tagged.jsonl": ("tag", "more.jsonl", "-o", "tagged.jsonl"),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    records = [
        {"text": f"The [bank] of {sense} {n}.", "sense": sense}
        for n in range(9)
        for sense in ("water", "money")
    ]
    rulewsd.learn(records[:8])
    Path("more.jsonl").write_text("\n".join(map(json.dumps, records)))
    Path("tagged.jsonl").write_text("earlier\n")


def run(prelude, *arguments):
    program = f"{prelude}\nfrom rulewsd.cli import main; main()"
    return subprocess.run([sys.executable, "-B", "-c", program, *map(str, arguments)], capture_output=True)


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(("number", "status"), [(signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, 130)])
def test_a_signal_at_any_step_of_saving_leaves_whole_files(number, status):
    earlier, seen = files(), []
    for step in count(1):
        done = run(SIGNALLED, int(number), step, "learn", "more.jsonl")
        if done.returncode == 0:
            break
        assert (done.returncode, done.stderr) == (status, b"")
        seen.append(files())
        for name, content in earlier.items():
            Path(name).write_bytes(content)
    for name in ("senses.rules", "senses.trees.json"):
        assert {state[name] for state in seen} == {earlier[name], Path(name).read_bytes()}
        assert earlier[name] != Path(name).read_bytes()


@pytest.mark.parametrize("command", COMMANDS)
def test_a_full_disk_is_reported_and_changes_nothing(command):
    earlier, done = files(), run(CRAMPED, "SIG_IGN", *COMMANDS[command])
    assert done.returncode == 2
    assert done.stderr.decode().startswith(f"{command}: error: cannot write the file")
    assert files() == earlier


@pytest.mark.parametrize("command", COMMANDS)
def test_death_in_the_midst_of_a_write_leaves_the_earlier_file(command):
    earlier, done = files(), run(CRAMPED, "SIG_DFL", *COMMANDS[command])
    assert done.returncode == -signal.SIGXFSZ
    assert earlier.items() < files().items()


def test_workers_end_with_a_killed_command():
    Path("long.txt").write_text("A bank by the water.\n\n" * 200_000)
    eager = "from rulewsd import workers; workers.WORTH_SHARING = 0"
    command = [
        sys.executable,
        "-c",
        f"{eager}; from rulewsd.cli import main; main()",
        "tag",
        "long.txt",
        "-j2",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert len(process.stdout.read(200_000)) == 200_000
        process.kill()
        process.communicate(timeout=120)  # the pipe closes only when no worker holds it
