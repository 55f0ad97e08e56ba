import shop
from flask import Flask
from langchain.agents import create_agent
from openinference.instrumentation import using_attributes
from openinference.instrumentation.langchain import LangChainInstrumentor
from opentelemetry.instrumentation.flask import FlaskInstrumentor
from opentelemetry.instrumentation.sqlite3 import SQLite3Instrumentor

LangChainInstrumentor().instrument()
SQLite3Instrumentor().instrument()
agent = create_agent(f"openai:{shop.MODEL}", shop.TOOLS, system_prompt=shop.INSTRUCTIONS, name="refunds")
app = Flask("shop")
FlaskInstrumentor().instrument_app(app)


@app.post("/customers/<user>/chat")
def chat(user):
    with using_attributes(user_id=user, session_id=shop.SESSION):
        return agent.invoke({"messages": [("user", shop.QUESTION)]})["messages"][-1].content


app.test_client().post(f"/customers/{shop.USER}/chat")
