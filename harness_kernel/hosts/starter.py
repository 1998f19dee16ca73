"""The first `harness.toml` of a project."""

import json
from collections.abc import Sequence

from .. import __version__

_TEMPLATE = """\
# The guard's policy. `harness rules` lists what is built in; all below adds to that.
requires = ">={version}"
hosts = {hosts}
# enforce = false  # only log, for a trial period; see `harness log`
# plugins = ["tools/guard_rules.py"]  # these keys must stay above the first [table]

[protect]
# branches = ["release/*"]
# deny = ["migrations/applied/**"]

[floor]
# A tool that its host does not come with is denied until it is admitted here.
{admit}

[decisions]
# R12 = "deny"  # or "ask", "warn", "off"

# [[exceptions]]
# rule = "R03"
# path = ".env.test"
# reason = "Holds only dummy values."
"""


def starter_policy(hosts: Sequence[str], mcp_servers: Sequence[str]) -> str:
    """Servers that the project has set up are admitted, or the guard would break them at once."""
    patterns = "".join(f"    {json.dumps(f'mcp__{name}__*')},\n" for name in mcp_servers)
    admit = '# admit = ["mcp__github__get_*"]'
    if patterns:
        hint = "# These are the project's MCP servers. Narrow each to the tools that you need."
        admit = f"{hint}\nadmit = [\n{patterns}]"
    version = ".".join(__version__.split(".")[:2])
    return _TEMPLATE.format(version=version, hosts=json.dumps(list(hosts)), admit=admit)
