import io
import threading

from rulewsd.cli.terminal import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_bar_is_drawn_without_a_thread_that_would_keep_workers_from_forking(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("sys.stderr", screen := Terminal())
    before = threading.active_count()
    with progress("Learning", 9) as advance:
        advance(4)
        assert "4/9" in screen.getvalue()
        assert threading.active_count() == before
