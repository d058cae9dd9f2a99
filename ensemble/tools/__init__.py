"""Other annotators' saved output, read as members of the ensemble."""

from ensemble.tools.export import EXPORT_TOOLS, export_for
from ensemble.tools.loading import read_tool, read_tool_content, read_tools, tools_in
from ensemble.tools.output import ToolOutput, ToolReport
from ensemble.tools.reader import Mention, Reader, Record, Source
from ensemble.tools.registry import readers

__all__ = [
    "EXPORT_TOOLS",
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
    "readers",
    "tools_in",
]
