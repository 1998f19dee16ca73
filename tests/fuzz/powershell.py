"""Any text gets a verdict as a PowerShell command. No command is run."""

from engine import commands, fuzz, guards, instrument, judged, literals

instrument("model", "shell", "effects", "rules", "guard")

GUARDS = guards()
WORDS = [
    *("if (", ") { ", " } else { ", "foreach ($x in ", "function f { ", "param(", "try { ", "& "),
    *("switch (", " | % { ", "@'\n", "\n'@", '@"\n', '\n"@', "`\n", "cmd /c ", "bash -c ", ". "),
    *(f" -{name} " for name in "f join split replace Path Recurse EncodedCommand as not".split()),
    *r"""$( @( @{ ) } ${ $_ $x $args $env: $null @x [0] [-1] .. :: [char] [int] [string[]] `u{ `0
    [IO.File]:: [Convert]::FromBase64String( .Substring( .Replace( .Split( .Invoke() {0} += ++ *
    <# #> --% 2>&1 *> && || ?? 0x 1kb 1e999 99999999999999999999 ² ٣ “ ’ – %x% %x:~1,2% ^ C:\ \\?\
    HKLM:\ iex iwr Remove-Item Get-Content Set-Alias Join-Path Start-Process .env""".split(),  # noqa: RUF001
]


def target(text):
    guard = GUARDS[len(text) % 8 != 0]  # one in eight as pwsh on Linux
    judged(guard.check("PowerShell", {"command": text}))


def seeds():
    written = literals("*/test_powershell*.py", "effects/test_windows.py")
    return [*written, *commands("powershell-cases.jsonl")]


fuzz(target, seeds(), WORDS)
