"""Every other test checks its requests and the answers too, through Container.call."""

import os
import re
from pathlib import Path

import pytest

from support.contract import CONTRACT, fitting


def test_the_image_states_the_version_of_the_contract():
    assert int(os.environ["HOWDAH_CONTRACT_VERSION"]) == CONTRACT["version"]


def test_the_image_reads_no_variable_that_the_contract_lacks():
    sources = [*Path("/usr/local/bin").iterdir(), *Path("/usr/local/lib/howdah").rglob("*.py")]
    used = {name for file in sources for name in re.findall(r"HOWDAH_[A-Z_]+", file.read_text())}
    environments = [schema for name, schema in CONTRACT["$defs"].items() if name.endswith("Environment")]
    # A task marks its own processes with HOWDAH_TASK.
    assert used - {name for schema in environments for name in schema["properties"]} == {
        "HOWDAH_TASK",
        "HOWDAH_HAS_RELAY",
    }


@pytest.mark.parametrize("answer", [{"ok": True}, {"ok": 1, "text": ""}, {"ok": True, "text": "", "undeclared": 1}])
def test_a_missing_mistyped_or_undeclared_field_does_not_fit(answer):
    with pytest.raises(AssertionError, match="no patroniAnswer"):
        fitting(answer, "patroniAnswer")
