"""Other annotators as members of the ensemble: their saved output, or adapters that run them."""

from ensemble.tools.export import export_for
from ensemble.tools.live.adapter import Adapter
from ensemble.tools.output import ToolOutput, ToolReport
from ensemble.tools.reader import Mention, Reader, Record, Source
from ensemble.tools.saved_output import read_tool, read_tool_content, read_tools

__all__ = [
    "Adapter",
    "Mention",
    "Reader",
    "Record",
    "Source",
    "ToolOutput",
    "ToolReport",
    "export_for",
    "read_tool",
    "read_tool_content",
    "read_tools",
]
