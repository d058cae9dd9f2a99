"""Other annotators' saved output, read as members of the ensemble."""

from ensemble.tools.export import export_for
from ensemble.tools.output import ToolOutput, ToolReport
from ensemble.tools.reader import Mention, Reader, Record, Source
from ensemble.tools.saved_output import read_tool, read_tool_content, read_tools

__all__ = [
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
