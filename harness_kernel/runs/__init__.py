"""Runs of phases, with every attempt of every agent kept in a journal."""

from .agent import Agent, AgentError, Telemetry, ToolSpan
from .headless import HeadlessAgent
from .phase import Phase
from .run import Run

__all__ = ["Agent", "AgentError", "HeadlessAgent", "Phase", "Run", "Telemetry", "ToolSpan"]
