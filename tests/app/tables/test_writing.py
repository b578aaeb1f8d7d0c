from app.tables.writing import write_csv


def test_text_cannot_become_a_formula_and_numbers_stay_numbers():
    written = write_csv({"=name": ["=1+1", " @x", "a;=1", "plain"], "n": [-1.5, -2, None, 3]})
    assert written.decode().splitlines() == ["'=name,n", "'=1+1,-1.5", "' @x,-2", "a;'=1,", "plain,3"]


def test_text_beyond_ascii_is_marked_as_utf_8():
    assert write_csv({"年": [1]}) == "年\r\n1\r\n".encode("utf-8-sig")
