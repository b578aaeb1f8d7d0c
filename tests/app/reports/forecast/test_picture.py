from io import BytesIO
from xml.etree import ElementTree

from matplotlib.image import imread

from tests.support.reports import HOSTILE, file_of, growing, hostile_table, model_of


def chart_texts(model, **outlook):
    """Parsing also shows that the chart is well-formed SVG."""
    root = ElementTree.fromstring(file_of(model, "svg", **outlook))
    assert root.tag == "{http://www.w3.org/2000/svg}svg"
    assert not root.findall(".//{*}script")
    return [element.text for element in root.findall(".//{*}text")]


def test_each_scenario_is_named_with_where_it_ends():
    columns = growing(drivers=["income"])
    model = model_of(columns | {"trips": 2 * columns["income"]}, method="linear", features=["income"])
    scenarios = {name: {"income": {"values": {"2030": income}}} for name, income in (("low", 90), ("high", 150))}
    texts = chart_texts(model, until=2030, scenarios=scenarios, level=0.9)
    assert {"low: 180 in 2030", "high: 300 in 2030", "Dotted lines bound the 90% intervals."} <= set(texts)
    assert any("extrapolation" in text for text in texts)


def test_users_text_stays_text():
    model = model_of(hostile_table(), group="省份", method="linear")
    texts = chart_texts(model, rounds=3, scenarios={name: {} for name in (*HOSTILE, "a\x01b")})
    assert [texts.count(name) for name in HOSTILE] == [2] * len(HOSTILE)  # as a scenario and as a group
    assert "a b" in texts


def test_what_is_left_out_or_hidden_is_said():
    model = model_of(growing(6, groups=[f"g{number}" for number in range(40)]), group="region", method="drift")
    text = " ".join(chart_texts(model, rounds=2, scenarios={f"s{number}": {} for number in range(13)}))
    for phrase in ("The first 12 of 13 scenarios.", "The 32 largest of 40 series.", "their lines coincide"):
        assert phrase in text


def test_only_the_groups_asked_for_are_drawn_and_synthetic_data_is_labelled():
    texts = chart_texts(model_of("synthetic-fares", group="line", method="drift"), rounds=2, groups=["Synthetic B"])
    assert "Synthetic B" in texts
    assert "Synthetic A" not in texts
    assert any(text.startswith("Synthetic data: fare") for text in texts)


def test_a_png_is_the_same_picture_at_twice_the_size():
    model = model_of(growing(), method="drift")
    size = ElementTree.fromstring(file_of(model, "svg", rounds=3)).attrib
    pixels = imread(BytesIO(file_of(model, "png", rounds=3)))
    assert pixels.shape[:2] == (2 * int(size["height"]), 2 * int(size["width"]))
    assert (abs(pixels[..., :3] * 255 - (0x1F, 0x5F, 0xA8)) < 1).all(axis=2).sum() > 500  # the forecast's blue line
