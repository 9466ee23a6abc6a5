"""An MCP server over stdio, with one tool."""

from mcp.server.fastmcp import FastMCP

STOCK: dict[str, int] = {"kettle": 12, "teapot": 0}

server = FastMCP("stock")


@server.tool()
def check_stock(product: str) -> str:
    """Tell how many of a product are in the warehouse."""
    return f"{STOCK.get(product, 0)} in stock"


server.run()
