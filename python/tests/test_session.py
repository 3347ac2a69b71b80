import math
from pathlib import Path

import pytest

import clinit

APP = Path(__file__).parents[2] / "examples/hotfix/app.dex"
IDENTITY = "java.util.Objects.requireNonNull(Object)"


@pytest.fixture(scope="module")
def session():
    with clinit.Session(APP) as session:
        yield session


@pytest.mark.parametrize(
    "value",
    [
        True,
        -7,
        2**40,
        1.5,
        -math.inf,
        "01ff",
        "null",
        "\ud800☃",
        b"\x01\xff",
        b"",
        [1, [b"a", None]],
        {"k": [1], 2: {}},
    ],
    ids=ascii,
)
def test_a_value_comes_back_as_it_went(session, value):
    result = session.call(IDENTITY, value)
    assert (result, type(result)) == (value, type(value))


def test_arguments_take_their_parameters_types(session):
    assert session.call("java.util.Arrays.copyOf(byte[],int)", b"abc", 2) == b"ab"
    assert session.call("java.util.Arrays.copyOf(int[],int)", (1, 2), 3) == [1, 2, 0]
    assert session.call("java.util.Collections.unmodifiableSet", {3}) == [3]
    assert session.call("java.lang.Double.isNaN(double)", math.nan) is True
    assert session.call("java.math.BigInteger(String).add(BigInteger)", 2**70, new=["1"]) == str(2**70 + 1)
    with pytest.raises(clinit.Error, match="argument 1"):
        session.call("java.lang.Integer.parseInt(String)", b"12")
    with pytest.raises(TypeError):
        session.call(IDENTITY, object())


def test_an_exception_leaves_the_session_open(session):
    with pytest.raises(clinit.JavaError) as thrown:
        session.call("java.lang.Integer.parseInt(String)", "x")
    assert thrown.value.class_name == "java.lang.NumberFormatException"
    assert session.call("java.lang.Math.floorMod(int,int)", -7, 3) == 2


def test_the_code_is_contained(session, tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("x")
    read = "java.io.FileInputStream(String).read()"
    with pytest.raises(clinit.JavaError, match="Permission denied"):
        session.call(read, new=[str(secret)])
    with clinit.Session(APP, allow_read=secret) as allowed:
        assert allowed.call(read, new=[str(secret)]) == ord("x")


def test_what_the_code_prints_is_kept():
    with clinit.Session(APP) as session:
        session.call("java.lang.Throwable(String).printStackTrace()", new=["\x1bprinted"])
        assert "\\u{1b}printed" in session.output()


def test_a_timeout_ends_the_session():
    with clinit.Session(APP, timeout=0.5) as session:
        for _ in range(2):
            with pytest.raises(clinit.Error, match="timed out"):
                session.call("java.lang.Thread.sleep(long)", 60_000)


def test_a_missing_input_is_named():
    with clinit.Session("absent.apk") as session, pytest.raises(clinit.Error, match=r"absent\.apk"):
        session.call(IDENTITY, 1)
