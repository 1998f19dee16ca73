"""The effects of PowerShell and of `cmd`. Nothing here is imported until one of them is met."""
