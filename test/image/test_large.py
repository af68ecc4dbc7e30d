"""What grows with a database, or with its age."""

import hashlib
import json
from configparser import RawConfigParser

import pytest

from support.instance import DATA
from support.repository import directory_of

pytestmark = pytest.mark.slow

BACKUPS = 3000


def multiply_backup(repository, count):
    """In pgBackRest's index, which is all that a listing reads."""
    file, index = directory_of(repository) / "backup/db/backup.info", RawConfigParser(delimiters="=", strict=False)
    index.optionxform = str
    index.read(file)
    [(_, entry)] = index.items("backup:current")
    for year in range(count - 1):
        index["backup:current"][f"{2000 + year // 1000}0101-{year % 1000:06}F"] = entry
    del index["backrest"]["backrest-checksum"]
    sections = {name: dict(sorted(index.items(name))) for name in index.sections()}
    summed = ",".join(
        f'"{name}":{{{",".join(f"{json.dumps(key)}:{value}" for key, value in keys.items())}}}'
        for name, keys in sections.items()
    )
    lines = [line for name, keys in sections.items() for line in (f"[{name}]", *map("=".join, keys.items()))]
    checksum = hashlib.sha1(f"{{{summed}}}".encode()).hexdigest()
    file.write_text("\n".join([*lines, "[backrest]", f'backrest-checksum="{checksum}"', ""]))


def test_thousands_of_backups_are_surveyed_and_listed(backed_up):
    multiply_backup(backed_up.cluster.repository, BACKUPS)
    assert len(backed_up.survey()["contents"]["backups"]) == BACKUPS
    assert len(backed_up.call("howdah-pgbackrest", "list", "main")) == BACKUPS


def test_the_probe_finds_the_end_of_long_wal_without_reading_all_of_it(new_cluster):
    primary = new_cluster(parameters={"max_wal_size": "1GB"}).primary()
    primary.sql("CHECKPOINT")
    segments = primary.fill_segments(6)
    primary.commit("last")
    primary.stop("immediate")
    read_in_full = primary.run("python3", "-c", "from howdah import volume; print(volume.inspect()['lsn'])").strip()
    # A reader of every record would stop here.
    with primary.path(f"{DATA}/pg_wal/{segments[2]}").open("r+b") as middle:
        middle.seek(8192)
        middle.write(bytes(8192))
    assert primary.call("howdah-probe", "--volume")["volume"]["lsn"] == read_in_full
