"""A FastAPI endpoint that reads nothing and does nothing, served as swarmcast is, on the loopback port given."""

import sys

import uvicorn
from fastapi import FastAPI

app = FastAPI()


@app.post("/predict")
async def empty() -> dict[str, float]:
    return {}


if __name__ == "__main__":
    port = int(sys.argv[1])
    uvicorn.run(app, host="127.0.0.1", port=port, log_config=None, access_log=False, server_header=False, ws="none")
