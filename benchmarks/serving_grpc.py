"""Runs in MLServer's environment, and calls its gRPC port. The arguments are that port and a table saved by numpy.

It prints the model's answers. Then, for each line of `ENCODING TIMES` on standard input, it prints the median wait for
a whole reply. As for the other rivals, writing the request and reading the reply are not counted.
"""

import json
import sys
import time
from statistics import median

import grpc
import numpy as np
from mlserver.grpc import dataplane_pb2 as messages

if __name__ == "__main__":
    port, table = sys.argv[1], np.load(sys.argv[2])
    tensor = {"name": "drivers", "datatype": "FP64", "shape": table.shape}
    encodings = {
        "typed": {"inputs": [tensor | {"contents": {"fp64_contents": table.ravel().tolist()}}]},
        "raw": {"inputs": [tensor], "raw_input_contents": [table.tobytes()]},
    }
    bodies = {
        name: messages.ModelInferRequest(model_name="paper", **fields).SerializeToString()
        for name, fields in encodings.items()
    }
    with grpc.insecure_channel(f"127.0.0.1:{port}", [("grpc.enable_http_proxy", 0)]) as channel:
        infer = channel.unary_unary("/inference.GRPCInferenceService/ModelInfer")
        typed, raw = (
            messages.ModelInferResponse.FromString(infer(body, wait_for_ready=True, timeout=60))
            for body in bodies.values()
        )
        answers = list(typed.outputs[0].contents.fp64_contents)
        assert np.frombuffer(raw.raw_output_contents[0]).tolist() == answers
        print(json.dumps(answers), flush=True)
        for encoding, times in map(str.split, sys.stdin):
            waits = []
            for _ in range(int(times)):
                started = time.perf_counter()
                infer(bodies[encoding])
                waits.append(time.perf_counter() - started)
            print(median(waits), flush=True)
