import os

import httpx


def lookup_order(order_id: str) -> str:
    """Look up the status of an order.

    Args:
        order_id: The number on the receipt, as in A-1042.
    """
    response = httpx.get(
        "https://shop.example.com/api/orders",
        params={"id": order_id},
        headers={"Authorization": f"Bearer {os.environ['SHOP_TOKEN']}"},
    )
    response.raise_for_status()
    return response.text
