"""The service as MCP tools, over standard input and output."""

from collections.abc import Callable
from inspect import Parameter, signature
from threading import Event
from typing import Annotated, Any

from anyio import to_thread
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from ..constraints import ProblemError
from ..llm import ModelError
from ..travel import InputError
from .service import Busy, Call, Service


class _Server(MCPServer):
    """Refuses an argument that a tool does not have, which the library would drop."""

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := arguments.keys() - known.keys()):
                raise ToolError(f"{name} has no argument {min(unknown)!r}; it has: {', '.join(known)}.")
        return await super().call_tool(name, arguments, context)


def _tool(call: Call) -> Callable[..., Any]:
    """The call, with the fields of its first argument as the tool's own arguments."""
    model = signature(call).parameters["call"].annotation

    async def tool(**arguments: Any) -> dict[str, Any]:
        cancel = Event()
        try:
            return await to_thread.run_sync(call, model(**arguments), cancel, abandon_on_cancel=True)
        except (InputError, ProblemError, ModelError, Busy) as error:
            raise ToolError(str(error)) from None
        finally:
            cancel.set()  # It is still at work only if the client has cancelled or left.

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
    server = _Server("planloom")
    for call in service.calls:
        server.tool(call.__name__, description=call.__doc__)(_tool(call))
    server.run("stdio")
