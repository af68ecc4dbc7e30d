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


@pytest.mark.parametrize(
    "options",
    [
        "ldapserver=ldap.example ldapbasedn=dc=example ldapbinddn=me ldapbindpasswd=s3cr,3tw0rd",
        "ldapurl=ldap://me:s3cr3tw0rd@ldap.example:port/dc=example",
        'ldapserver=ldap.example ldapbindpasswd="s3cr" 3tw0rd',
    ],
)
def test_case_76_no_part_of_a_password_in_a_rejected_line_is_quoted(new_cluster, options):
    cluster = new_cluster(hba=["hostssl all all all cert", f"hostssl all all all ldap {options}"])
    refusal = cluster.act("TrySettings", instance=cluster.instance().name)["refusal"]
    assert re.search(r"spec.hba\[1\]|could not parse LDAP URL", refusal)
    assert not re.search("s3cr|3tw0rd", refusal)
