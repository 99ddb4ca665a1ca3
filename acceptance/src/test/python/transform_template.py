"""Writes a SAM template as the plain CloudFormation, in JSON, that the SAM transform makes of it."""

import json
import sys
from pathlib import Path
from typing import Any

from samtranslator.parser.parser import Parser
from samtranslator.translator.translator import Translator
from samtranslator.yaml_helper import yaml_parse


def transform(template: dict[str, Any]) -> dict[str, Any]:
    for resource in template["Resources"].values():
        if resource["Type"] == "AWS::Serverless::Function":
            # As packaging does, which comes before the transform.
            resource["Properties"]["CodeUri"] = (
                "s3://artifacts/" + resource["Properties"]["CodeUri"]
            )
    # The transform puts in some parameters' values. Given as references, they stay
    # open, so that one result serves every test's parameters.
    references = {name: {"Ref": name} for name in template["Parameters"]}
    return Translator({}, Parser()).translate(template, references)


if __name__ == "__main__":
    source, target = map(Path, sys.argv[1:])
    target.write_text(json.dumps(transform(yaml_parse(source.read_text()))))
