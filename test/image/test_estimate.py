from types import SimpleNamespace

from howdah import estimate


def test_the_time_left_follows_the_recent_pace_and_stands_still_with_the_work(monkeypatch):
    def at(second, share):
        monkeypatch.setattr(estimate, "time", SimpleNamespace(monotonic=lambda: second))
        return work.at(share)

    work = estimate.Estimate()
    assert at(0, 0.1) == "10.0%"
    assert at(10, 0.4) == "40.0%, about 20 seconds left"
    assert at(500, 0.4) == "40.0%, about 20 seconds left"
    assert at(610, 0.5) == "50.0%, about 50 minutes left"
    assert at(611, 1) == "100.0%"
