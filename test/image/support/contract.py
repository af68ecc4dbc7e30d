"""Checks what passes between the tests and the image against the operator's schema."""

import json
import re
from pathlib import Path

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

CONTRACT = json.loads(Path("/tests/contract.schema.json").read_text())


def fitting(value, *messages):
    """The value, if it is one of these messages."""
    schema = {"anyOf": [CONTRACT["$defs"][name] for name in messages]}
    error = best_match(Draft202012Validator(schema).iter_errors(value))
    assert error is None, f"This is no {' or '.join(messages)} of the contract: {error.json_path}: {error.message}"
    return value


def command_of(line):
    found = [command for pattern, command in CONTRACT["commands"].items() if re.fullmatch(pattern, line)]
    assert found, f"The contract has no command {line}"
    return found[0]


def output_of(command, text):
    is_text = CONTRACT["$defs"][command["output"]].get("type") == "string"
    return fitting(text.strip() if is_text else json.loads(text), command["output"])
