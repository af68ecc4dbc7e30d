"""pg_rewind removes a stray timeline's history from pg_wal, and leaves its first segment there."""

from support.instance import DATA, succeeded
from support.repository import directory_of


def test_the_leftover_misleads_neither_the_volume_report_nor_the_next_promotion(backed_up):
    primary, member = backed_up, backed_up.replica()
    member.promote()
    member.commit("stray")
    leftover = member.archive_wal()
    member.stop()
    primary.commit("b")
    primary.archive_wal()
    member.run("pg_rewind", f"--target-pgdata={DATA}", f"--source-server={primary.conninfo()} dbname=postgres")
    member.follow(primary, wal_keep_size="1GB")
    primary.commit("c")
    member.catch_up_with(primary)
    assert [file.name for file in member.path(f"{DATA}/pg_wal").glob("00000002*")] == [leftover]
    report = member.call("howdah-probe", "--volume")["volume"]

    primary.close()
    member.promote()
    member.commit("d")
    member.archive_wal()
    repository = directory_of(member.cluster.repository)
    places = [file.relative_to(repository).parts[0] for file in repository.rglob(f"{leftover}-*")]
    assert (report["holds"], report.get("timeline"), places) == ("data", 1, ["howdah.stray.wal"])
    copy = member.cluster.instance()
    succeeded(copy.restore())
    assert copy.open().rows() == "a b c d"
