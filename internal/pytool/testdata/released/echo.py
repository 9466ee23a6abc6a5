def echo_UNIQ(version: str) -> str:
    """Echo.

    Args:
        version: Which.
    """
    return repr(version)
