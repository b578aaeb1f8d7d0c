def refusal(reply):
    """The status and code of a reply, which must be a well-formed problem document."""
    assert reply.headers["content-type"] == "application/problem+json", reply.text
    problem = reply.json()
    assert problem["status"] == reply.status_code
    assert problem["request_id"] == reply.headers["x-request-id"]
    assert problem["detail"]
    assert "Traceback" not in reply.text
    return reply.status_code, problem["code"]
