"""Recorded tool calls: our own traces, the model wires, and the hosts' transcripts."""
