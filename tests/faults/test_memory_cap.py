"""Input past each limit is refused by name, by a service that could not have held it."""

import io
import zipfile

import psutil

from app.tables import limits

CAP_BYTES = 2 * 2**30


def swollen_workbook():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", bytes(limits.MAX_UNPACKED_BYTES + 1))
    return packed.getvalue()


def test_each_limit_is_named_under_a_memory_cap(embedded):
    service = embedded.serve(workers=0)
    service.process.rlimit(psutil.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))  # its helper processes inherit this
    http = service.http

    def refuses(reply, status, named):
        assert (reply.status_code, named in reply.json()["detail"]) == (status, True), reply.text

    refuses(http.post("/datasets", content=bytes(65 * 2**20)), 413, "limit")
    refuses(http.post("/datasets", content=swollen_workbook()), 422, "256 MiB unpacked")
    refuses(http.post("/datasets", content=b"n\n" + b"1\n" * 2 * limits.MAX_ROWS), 422, "1,000,000 rows")
    refuses(http.post("/datasets", content=b"a," * 100_000), 422, "2,000 columns")
    refuses(http.post("/datasets", content=(b"1," * 999 + b"1\n") * 25_000), 422, "20,000,000 cells")
    deep = b'{"rows": [{"a": ' + b"[" * 100_000 + b"]" * 100_000 + b"}]}"
    refuses(http.post("/datasets", content=deep, headers={"Content-Type": "application/json"}), 422, "32 levels")

    http.post("/examples/china-cars").raise_for_status()
    huge = {"method": "pso-bp", "network": {"hidden": 100}, "swarm": {"population": 1000, "iterations": 10_000}}
    job = {"dataset_id": "china-cars", "target": "cars", "kind": "compare", "candidates": [huge], "repeats": 1000}
    refuses(http.post("/jobs", json=job), 422, "minutes of work")
    assert http.get("/health/ready").status_code == 200
