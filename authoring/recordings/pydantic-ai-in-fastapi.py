import shop
from fastapi import FastAPI
from fastapi.testclient import TestClient
from opentelemetry.instrumentation.fastapi import FastAPIInstrumentor
from opentelemetry.instrumentation.httpx import HTTPXClientInstrumentor
from opentelemetry.instrumentation.sqlite3 import SQLite3Instrumentor
from pydantic_ai import Agent

HTTPXClientInstrumentor().instrument()
SQLite3Instrumentor().instrument()
Agent.instrument_all()
agent = Agent(f"openai-chat:{shop.MODEL}", name="refunds", instructions=shop.INSTRUCTIONS, tools=shop.TOOLS)
app = FastAPI()


@app.post("/customers/{user}/chat")
async def chat(user: str, session: str):
    return (await agent.run(shop.QUESTION, metadata={"user": user, "session": session})).output


FastAPIInstrumentor.instrument_app(app, http_capture_headers_server_request=["authorization"], exclude_spans=["send"])
TestClient(app, raise_server_exceptions=False).post(
    f"/customers/{shop.USER}/chat?session={shop.SESSION}", headers={"Authorization": "Bearer not-a-token"}
)
