class Cart:
    def total(self, tax: int) -> int:
        return tax


class GiftCart(Cart):
    def total(self, tax: int) -> int:
        return 0


def load(name: str = "") -> Cart:
    return Cart()
