import shop
from celery import Celery
from celery.contrib.testing.worker import start_worker
from langchain.agents import create_agent
from opentelemetry.instrumentation.celery import CeleryInstrumentor
from opentelemetry.instrumentation.langchain import LangchainInstrumentor
from opentelemetry.instrumentation.sqlite3 import SQLite3Instrumentor

for instrumentor in (CeleryInstrumentor, LangchainInstrumentor, SQLite3Instrumentor):
    instrumentor().instrument()
agent = create_agent(f"openai:{shop.MODEL}", shop.TOOLS, system_prompt=shop.INSTRUCTIONS, name="refunds")
app = Celery("shop", broker="memory://", backend="cache+memory://")


@app.task(name="shop.answer")
def answer(user, question):
    agent.invoke({"messages": [("user", question)]}, {"metadata": {"user_id": user, "thread_id": shop.SESSION}})


with start_worker(app, perform_ping_check=False):
    answer.delay(shop.USER, shop.QUESTION).get(timeout=60, propagate=False)
