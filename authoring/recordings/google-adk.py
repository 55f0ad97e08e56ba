import asyncio
from contextlib import suppress

import shop
from google.adk import Agent
from google.adk.models.lite_llm import LiteLlm
from google.adk.runners import InMemoryRunner

model = LiteLlm(f"openai/{shop.MODEL}", api_base=shop.URL)
runner = InMemoryRunner(Agent(name="refunds", model=model, instruction=shop.INSTRUCTIONS, tools=list(shop.TOOLS)))
with suppress(ConnectionError):
    asyncio.run(runner.run_debug(shop.QUESTION, user_id=shop.USER, session_id=shop.SESSION))
