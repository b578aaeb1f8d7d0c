import pytest

from tests.docs.runner import Reader


def follow(folder, markdown, url="http://unused.invalid"):
    (page := folder / "page.md").write_text(markdown)
    return Reader(folder, url).follow(page)


def test_blocks_share_their_variables_and_marked_ones_are_left_out(tmp_path):
    blocks = ["sh\nA=4", "sh\necho $A is it", "text\n4 ... it", "python\na = 2", "python\nb = a + 1"]
    page = "".join(f"```{block}\n```\n\n" for block in blocks) + "<!-- not run -->\n```sh\nfalse\n```"
    reader = follow(tmp_path, page)
    assert (reader.output_of("echo"), reader.variables["b"]) == ("4 is it\n", 3)


@pytest.mark.parametrize(
    "page",
    [
        "```sh\nfalse | cat\ntrue\n```",
        "```sh\necho 12\n```\n```text\n1\n```",
        "```python\nprint(1)\n```\n```text\n2\n```",
        "```sh\ncurl -s http://127.0.0.1:8000/models/none\n```",
        "No code.",
    ],
)
def test_a_faulty_page_fails(tmp_path, service, page):
    with pytest.raises(AssertionError, match=r"page\.md"):
        follow(tmp_path, page, service.url)
