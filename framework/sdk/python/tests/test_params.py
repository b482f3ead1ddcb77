import unittest
from dataclasses import dataclass, make_dataclass
from pathlib import Path
from typing import Literal

import candlebench as cb
from google.protobuf.json_format import MessageToDict


@dataclass
class Inner:
    depth: int = 1
    name: str = "a"


@dataclass
class Example(cb.Model):
    file: Path
    rate: float = cb.param(0.5, "how fast", above=0, max=1)
    widths: tuple[int, ...] = cb.param((1, 2), min=0)
    mode: Literal["a", "b"] = "a"
    weights: dict[str, float] | None = None
    inner: Inner = cb.param(Inner(depth=3))

    def fit(self, data):
        raise NotImplementedError

    def load(self, state):
        raise NotImplementedError


class ParamsTest(unittest.TestCase):
    def test_fields_declare_parameters(self):
        inner = [{"name": "depth", "kind": "int", "default": 3}, {"name": "name", "kind": "string", "default": "a"}]
        self.assertEqual(
            MessageToDict(cb.define("example", "", Example).info)["params"],
            [
                {"name": "file", "kind": "path", "required": True},
                {"name": "rate", "help": "how fast", "kind": "float", "default": 0.5, "above": 0, "max": 1},
                {"name": "widths", "kind": "list", "default": [1, 2], "elem": {"kind": "int", "min": 0}},
                {"name": "mode", "kind": "string", "default": "a", "choices": ["a", "b"]},
                {"name": "weights", "kind": "map", "default": None, "elem": {"kind": "float"}},
                {"name": "inner", "kind": "object", "default": {"depth": 3, "name": "a"}, "fields": inner},
            ],
        )

    def test_values_take_their_declared_types(self):
        new = cb.define("example", "", Example).new
        built = new({"file": "/a", "rate": 1, "widths": [7.0], "weights": {"x": 2}, "inner": {"depth": 4}})
        self.assertEqual(repr(built), repr(Example(Path("/a"), 1.0, (7,), "a", {"x": 2.0}, Inner(4))))
        self.assertIsNot(new({"file": "/a"}).inner, new({"file": "/a"}).inner)
        with self.assertRaisesRegex(ValueError, "no parameter 'rat'"):
            new({"file": "/a", "rat": 1})

    def test_what_cannot_be_declared_is_named(self):
        for field in (("x", int | str, 1), ("x", list, None), ("x", float, float("inf"))):
            with self.assertRaisesRegex(TypeError, "parameter x of Bad"):
                cb.define("bad", "", make_dataclass("Bad", [field]))
        for model in (type("Undecorated", (Example,), {}), Example(Path())):
            with self.assertRaisesRegex(TypeError, "@dataclass"):
                cb.define("bad", "", model)
