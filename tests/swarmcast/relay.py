"""A real proxy in front of a real service, which loses or refuses chosen requests."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

LOSE_REPLY = "lose the reply"


class _Relay(BaseHTTPRequestHandler):
    def relay(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.seen.append(f"{self.command} {self.path.partition('?')[0]}")
        fault = self.server.faults.pop(0) if self.server.faults else None
        if isinstance(fault, int):
            return self.send_error(fault)
        reply = self.server.service.http.request(self.command, self.path, content=body, headers=dict(self.headers))
        self.server.after_each()
        if fault == LOSE_REPLY:
            return None
        self.send_response_only(reply.status_code)
        for header in reply.headers.items():
            self.send_header(*header)
        self.send_header("Connection", "close")
        self.end_headers()
        return self.wfile.write(reply.content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = relay  # noqa: N815

    def log_message(self, *_):
        pass


@contextmanager
def relaying(service):
    """`.faults` lists what befalls the next requests: a status, LOSE_REPLY or None. `.seen` lists those that came."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Relay) as server:
        server.service, server.faults, server.seen, server.after_each = service, [], [], lambda: None
        server.url = f"http://127.0.0.1:{server.server_port}"
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()
