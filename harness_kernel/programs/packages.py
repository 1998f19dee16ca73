"""The package that a word names, and the program that it stands for, as after `npx`."""

import re

_PACKAGE = (
    r"(?:npm:)?(?:@(?P<scope>[\w.-]++)/)?(?P<name>[\w.-]++)"
    r"(?:\[[\w,.-]*+\])?(?:(?:@|[=~!]=|[<>]).*)?"
)
_PATH = (
    r"[./~\\]|[A-Za-z]:[/\\]|(?:file|link|workspace):|[^:]*\.(?:whl|tgz|zip|tar\.gz|gem|deb|rpm)\Z"
    r"|[^:@]*(?:/\.*|/[^/]*\[.*\])\Z"
)
#: The packages and modules whose program has another name.
_PROGRAMS = {"awscli": "aws", "azure-cli": "az", "azure.cli": "az"}
_LONGEST_PATH = 512
_NAME = r"@?[^\s@\[=<>~!;:]+"


def package_in(word: str) -> str:
    """Return a package's name without its version, a URL whole, and "" for a path."""
    if re.match(_PATH, word[:_LONGEST_PATH]):
        return ""
    name = re.match(_NAME, word)
    # After a URL's scheme, or an alias, comes what is really installed.
    return name[0] if name and not re.search(r":(?!\d|[\^~*])", word) else str(word)


def binary_of(word: str) -> str:
    """Return `b` for `@a/b@latest` and `b[x]==1`, `a` for `@a/cli`, and other text as it is."""
    if not (package := re.fullmatch(_PACKAGE, word)):
        return word
    scope, name = package["scope"], package["name"]
    return scope if scope and name == "cli" else _PROGRAMS.get(name, name)
