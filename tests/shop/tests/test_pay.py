from shop.cart import Cart
from shop.pay import charge, greet


def test_charge():
    assert charge(Cart([2])) == 200


def test_greet():
    assert greet() == "hello"
