import subprocess

from howdah.column_option import without_marks


def test_patroni_and_pgbackrest_are_held():
    assert subprocess.check_output(["apt-mark", "showhold"], text=True).split() == ["patroni", "pgbackrest"]


def test_the_build_fails_with_a_patroni_that_the_mends_were_not_written_for():
    other = "import patroni.version; patroni.version.__version__ = '4.1.0'; import howdah.mends.patroni_version"
    done = subprocess.run(["python3", "-c", other], capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("Patroni is 4.1.0, but")


def test_the_marks_of_17_12_go_from_a_schema_and_the_users_options_stay():
    column = b'ALTER TABLE ONLY "t" ALTER COLUMN "a" SET '
    script = b"%s(pg_attver=1);\n%s(pg_attver=2, n_distinct=5);\nSELECT 'pg_attver=3';" % (column, column)
    assert without_marks(script) == b"\n%s(n_distinct=5);\nSELECT 'pg_attver=3';" % column
