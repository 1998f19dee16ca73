"""Holds a prompt's JSON example to the rules that a reply is held to."""

import json
from collections.abc import Iterator

from ..decoding import decode, flaws
from ..mining import MAX_DEPTH
from ..shapes import Fault, ListOf, MapOf, OneOf, Record, Shape, Where
from .problems import TriadProblem
from .prompts import Prompt


def example_problems(prompt: Prompt, record: Record) -> Iterator[TriadProblem]:
    for example in prompt.examples:
        try:
            document = decode(example.text)
            lines = example.lines()
            if max(map(len, lines)) > MAX_DEPTH:
                raise RecursionError
        except (json.JSONDecodeError, RecursionError) as error:
            line = example.line + getattr(error, "lineno", 1) - 1
            problem = f"the example is not valid JSON: {getattr(error, 'msg', 'it nests too deep')}"
            yield TriadProblem(prompt.file, line, "bad-example", problem)
            continue
        faults = [fault._replace(kind="bad-example") for fault in flaws(document)]
        record.read(document, (), faults)
        if example is prompt.examples[0]:  # later ones show special cases
            faults += _omissions(record, document, ())
        for fault in faults:
            line = lines.get(fault.where) or lines.get(fault.where[:-1], example.line)
            yield TriadProblem(prompt.file, line, fault.kind, f"{record.name} {fault}")


def _omissions(shape: Shape, value: object, where: Where) -> Iterator[Fault]:
    match shape, value:
        case Record(), dict(given):
            for key, field in shape.fields.items():
                if key in given:
                    yield from _omissions(field.shape, given[key], (*where, key))
                elif not field.required:
                    problem = "the example leaves this optional key out, so agents will too"
                    yield Fault((*where, key), problem, "omitted-key")
        case ListOf(item), [first, *_]:
            yield from _omissions(item, first, (*where, 0))
        case MapOf(item), dict(given):
            for key in list(given)[:1]:
                yield from _omissions(item, given[key], (*where, key))
        case OneOf(options), _:
            fitting = [option for option in options if option.admits(value)]
            if len(fitting) == 1:
                yield from _omissions(fitting[0], value, where)
