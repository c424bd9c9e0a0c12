"""The ceiling of our stack: FastAPI, a pydantic body, and one small Lua script."""

import os

import redis.asyncio
from fastapi import FastAPI, Response
from pydantic import BaseModel

app = FastAPI()
store = redis.asyncio.from_url(os.environ["WHOKNOWS_REDIS_URL"], protocol=2)
script = store.register_script("return redis.call('INCR', KEYS[1])")


class Body(BaseModel):
    label: str | None = None
    sure: bool = False


@app.post("/v1/queries")
@app.put("/v1/queries/{query}/answer")
async def one_script(body: Body) -> Response:
    n = await script(["bare"])
    reply = f'{{"status":"ready","queries":[{{"id":"q","item":{{"id":"{n}"}}}}]}}'
    return Response(reply, media_type="application/json")
