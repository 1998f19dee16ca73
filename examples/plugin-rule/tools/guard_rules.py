"""A team's own rule, and a description of its own code generator."""

import harness_kernel as hk


@hk.rule(
    "acme:no-pip",
    on=hk.Run,
    decision=hk.Decision.DENY,
    advice="Use `uv add`.",
    fires=["pip install httpx", "python -m pip install httpx"],
    passes=["uv add httpx", "pip list"],
)
def no_pip(run: hk.Run, context: hk.Context) -> str | None:
    """Dependencies are installed with uv."""
    if run.program == "pip" and "install" in run.args:
        return "pip would bypass the lock file."
    return None


@hk.hookimpl
def harness_rules() -> list[hk.Rule]:
    return [no_pip]


@hk.hookimpl
def harness_programs() -> list[hk.Program]:
    return [hk.Program("acme-gen", options="output,o=write", does="read...")]
