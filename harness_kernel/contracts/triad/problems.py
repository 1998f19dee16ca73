"""What the triad check finds."""

from pathlib import Path

from attrs import frozen

from ...model.text import one_line

#: These say that something was not checked, or may be meant. All other kinds are errors.
_WARNINGS = {"omitted-key", "unresolved"}


@frozen(order=True)
class TriadProblem:
    file: Path
    line: int
    kind: str
    message: str

    @property
    def severity(self) -> str:
        return "warning" if self.kind in _WARNINGS else "error"

    def __str__(self) -> str:
        return one_line(
            f"{at(self.file, self.line)}: {self.severity}: {self.message} [{self.kind}]"
        )


@frozen
class Triad:
    """What `check_triad` read, and what it found."""

    seats: tuple[str, ...]
    call_sites: int
    problems: tuple[TriadProblem, ...]

    @property
    def errors(self) -> tuple[TriadProblem, ...]:
        return tuple(problem for problem in self.problems if problem.severity == "error")


def at(file: Path, line: int) -> str:
    here = Path.cwd()
    return f"{file.relative_to(here) if file.is_relative_to(here) else file}:{line}"
