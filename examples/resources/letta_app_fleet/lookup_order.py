import os

import httpx


def lookup_order(order_id: str) -> str:
    """Look up the status of an order.

    Args:
        order_id: The order's number, such as A-1001.
    """
    response = httpx.get(
        "https://shop.example.com/orders",
        params={"id": order_id},
        headers={"Authorization": f"Bearer {os.environ['SHOP_TOKEN']}"},
    )
    return response.raise_for_status().text
