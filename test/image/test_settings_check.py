import re

import pytest


def objections(new_cluster, uid=None, **spec):
    cluster = new_cluster(**spec)
    return cluster.instance(uid=uid).call("howdah-check-settings", stdin=cluster.operator("settingsToCheck"))


def test_good_settings_pass_under_any_uid(new_cluster):
    parameters = {"work_mem": "8MB", "shared_buffers": "1TB", "shared_preload_libraries": "pgaudit", "my.own": "it's"}
    hba = ["hostssl all all 10.0.0.0/8 cert"]
    assert objections(new_cluster, uid=1000650000, parameters=parameters, hba=hba) == ""


@pytest.mark.parametrize(
    ("spec", "said"),
    [
        ({"parameters": {"work_mam": "8MB"}}, 'unrecognized configuration parameter "work_mam"'),
        ({"parameters": {"work_mem": "much"}}, 'invalid value for parameter "work_mem": "much"'),
        ({"parameters": {"statement_timeout": -5}}, "outside the valid range"),
        ({"parameters": {"shared_preload_libraries": "no_such_library"}}, 'could not access file "no_such_library"'),
        ({"hba": ["hostssl all all all magic"]}, r'method "magic".*line \d+ of configuration file "pg_hba.conf"'),
    ],
)
def test_bad_settings_get_the_objection_of_postgresql(new_cluster, spec, said):
    assert re.search(said, objections(new_cluster, **spec))
