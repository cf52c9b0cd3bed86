from cart import load


def charge() -> int:
    return load("café").total(2)
