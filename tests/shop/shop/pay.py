from shop.cart import Cart


def charge(cart: Cart) -> int:
    return cart.total() * 100


def greet() -> str:
    return "hello"
