"""Tool call to effects: expansion, control flow, and what each program does to its operands."""
