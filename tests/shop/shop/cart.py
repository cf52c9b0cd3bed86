class Cart:
    def __init__(self, prices: list[int]) -> None:
        self.prices = prices

    def total(self) -> int:
        """Adds up the prices."""
        return sum(self.prices)


class Invoice:
    def total(self) -> int:
        return 0
