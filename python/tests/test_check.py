from pathlib import Path

import pytest

import clinit

HOTFIX = Path(__file__).parents[2] / "examples/hotfix"
APP, PATCH = HOTFIX / "app.dex", HOTFIX / "patch.dex"


def test_check_gives_findings():
    report = clinit.check(APP, patch=PATCH, api=(19, 21))
    (error,) = report.errors
    assert (error.error, error.symbol, error.api) == ("java.lang.IllegalAccessError", "Lshop/Price;", (19, 20))
    assert (error.uses[0].file, error.uses[0].line) == ("Cart.java", 6)
    assert clinit.check([APP], patch=[PATCH], api=21).errors == []
    assert clinit.check(APP, patch=PATCH, api=19, ignore="shop.Price").suppressed == 1


def test_which_names_the_winner():
    resolution = clinit.which("shop.Price", [PATCH, APP])
    assert (resolution.loader, resolution.location) == ("app", str(PATCH))
    assert [copy.outcome for copy in resolution.copies] == ["wins", "hidden"]
    assert clinit.which("shop.Absent", APP).loader is None


def test_an_input_is_never_taken_for_an_option():
    with pytest.raises(clinit.Error, match=r"^--verbose: "):
        clinit.check("--verbose")
