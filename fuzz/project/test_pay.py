from pay import charge


def test_charge() -> None:
    assert charge() == 2
