import shutil

import pytest

pytest.register_assert_rewrite("support")

from support.cluster import Cluster  # noqa: E402
from support.instance import DATA  # noqa: E402
from support.repository import copy_of, directory_of, in_directory  # noqa: E402

alive = []


def _clusters():
    made = []

    def new_cluster(*repositories, **options):
        made.append(Cluster(*repositories, **options))
        alive.append(made[-1])
        return made[-1]

    yield new_cluster
    for cluster in made:
        alive.remove(cluster)
        cluster.close()
    # They are in memory.
    in_use = [each for cluster in alive for each in cluster.spec["backup"]["repositories"]]
    for repository in (each for cluster in made for each in cluster.spec["backup"]["repositories"]):
        if directory_of(repository) not in map(directory_of, in_use):
            shutil.rmtree(directory_of(repository), ignore_errors=True)


new_cluster = pytest.fixture(_clusters, name="new_cluster")
new_shared_cluster = pytest.fixture(_clusters, name="new_shared_cluster", scope="module")
new_lasting_cluster = pytest.fixture(_clusters, name="new_lasting_cluster", scope="session")


@pytest.fixture
def primary(new_cluster):
    """It archives to a repository in a directory, which has no backup yet."""
    return new_cluster(in_directory()).primary()


@pytest.fixture(scope="session")
def stopped_after_backup(new_lasting_cluster):
    primary = new_lasting_cluster(in_directory()).primary()
    primary.commit("a")
    primary.back_up()
    primary.stop()
    return primary


@pytest.fixture
def backed_up(stopped_after_backup, new_cluster):
    """A primary with the row `a` and a full backup. It is a copy, which is quicker than a backup for each test."""
    original = stopped_after_backup
    cluster = new_cluster(copy_of(original.cluster.repository))
    cluster.uid = original.cluster.uid
    primary = cluster.instance()
    shutil.copytree(original.path(DATA), primary.path(DATA))
    return primary.start()


@pytest.fixture
def replica(primary):
    return primary.replica()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.failed:
        for container in (each for cluster in alive for each in cluster.containers):
            if log := container.log():
                report.sections.append((f"The end of the log of {container.name}", log[-2500:]))
    return report
