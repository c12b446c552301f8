"""Files built on the spot, and read through the options that `new` takes."""

import re
import shlex

import msgspec
import numpy as np
import pandas as pd
import pytest
import yaml

from twowave.cohorts import reader, screen
from twowave.commands import arguments
from twowave.commands.new import for_new_plan
from twowave.errors import Refusal
from twowave.plans import documents
from twowave.plans.data import Data

PRE = [52, 61, 47, 70, 58, 66, 43, 55, 74, 49, 63, 57, 68, 45]
POST = [55, 60, 53, 76, 57, 71, 49, 54, 79, 56, 62, 64, 70, 47]
PARSER = arguments.parser()
_OPTION = r"""--[\w-]+(?:[ =](?:'[^']*'|"[^"]*"|[^\s'"(])+)?"""
ADVICE = re.compile(rf"({_OPTION}(?: {_OPTION})*) \(in a plan, `(.*?)` under")


class Files:
    def __init__(self, folder):
        self.folder = folder
        self.wide = pd.DataFrame({"id": [f"P{k:02}" for k in range(14)], "pre": PRE, "post": POST})
        self.long = self.wide.melt("id", ["pre", "post"], "time", "score")
        self.csv = self.wide.to_csv(index=False, lineterminator="\n")
        self.as_long = "--wave time --value score"

    def save(self, content, name="data.csv"):
        text = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
        (self.folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return self.folder / name

    def data(self, content, options="", id="id"):
        path = content if hasattr(content, "suffix") else self.save(content)
        typed = ["--data", str(path), *(["--id", id] if id else []), *shlex.split(options)]
        for option, column in [("--baseline", "pre"), ("--followup", "post")]:
            typed += [] if option in typed else [option, column]
        return for_new_plan(arguments.settings(PARSER.parse_args(["new", "DIR", *typed])))

    def screened(self, data, **declared):
        waves = reader.read(self.folder, data, **declared)
        screen.require_no_codes(waves)
        return waves

    def read(self, content, options="", id="id", **declared):
        """What `new` reads, which a run must read again by the settings that it recorded."""
        waves = self.screened(self.data(content, options, id), **declared)
        plan = documents.parse(yaml.safe_dump(msgspec.to_builtins(waves.data)), Data, "plan")
        again = reader.read(self.folder, plan, **declared)
        assert (again.ids, again.data) == (waves.ids, waves.data)
        np.testing.assert_equal([again.baseline, again.followup], [waves.baseline, waves.followup])
        return waves

    def refusal(self, content, options="", id="id", **declared):
        with pytest.raises(Refusal) as caught:
            self.screened(self.data(content, options, id), **declared)
        assert "\n" not in str(caught.value)
        return str(caught.value)

    def follow(self, content, options="", id="id", cause="", which=0, **declared):
        """Take a refusal's advice, both as an option and in the plan."""
        message = self.refusal(content, options, id, **declared)
        assert cause in message
        option, line = ADVICE.findall(message)[which]
        waves = self.read(content, f"{options} {option}", id, **declared)
        plan = msgspec.to_builtins(self.data(content, options, id)) | yaml.safe_load(line)
        edited = self.screened(documents.convert(plan, Data, "plan"), **declared)
        assert (edited.ids, edited.data) == (waves.ids, waves.data)
        return waves

    def is_clean(self, waves):
        return waves.baseline.tolist() == PRE and waves.followup.tolist() == POST


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path)
