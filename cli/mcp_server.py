"""The service as MCP tools, over standard input and output."""

from collections.abc import Callable
from inspect import Parameter, signature
from typing import Annotated, Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from ..constraints import ProblemError
from ..llm import ModelError
from ..travel import InputError
from .service import Busy, Service


def _tool(call: Callable[[Any], dict[str, Any]]) -> Callable[..., dict[str, Any]]:
    """The call, with the fields of its one argument as the tool's own arguments."""
    model = signature(call).parameters["call"].annotation

    def tool(**arguments: Any) -> dict[str, Any]:
        try:
            return call(model(**arguments))
        except (InputError, ProblemError, ModelError, Busy) as error:
            raise ToolError(str(error)) from None

    parameters = [
        Parameter(
            name,
            Parameter.KEYWORD_ONLY,
            default=Parameter.empty if field.is_required() else field.default,
            annotation=Annotated[field.rebuild_annotation(), Field(description=field.description)],
        )
        for name, field in model.model_fields.items()
    ]
    tool.__signature__ = signature(tool).replace(parameters=parameters)  # type: ignore[attr-defined]
    return tool


def run(service: Service) -> None:
    server = MCPServer("planloom")
    for call in service.calls:
        server.tool(call.__name__, description=call.__doc__)(_tool(call))
    server.run("stdio")
