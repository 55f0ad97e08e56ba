import shop
from agents import Agent, RunConfig, Runner, function_tool, set_default_openai_api
from openinference.instrumentation.openai_agents import OpenAIAgentsInstrumentor

# This replaces the SDK's own exporter, which would send the trace to OpenAI.
OpenAIAgentsInstrumentor().instrument(exclusive_processor=True)
set_default_openai_api("chat_completions")
agent = Agent("refunds", instructions=shop.INSTRUCTIONS, model=shop.MODEL, tools=list(map(function_tool, shop.TOOLS)))
Runner.run_sync(agent, shop.QUESTION, run_config=RunConfig(group_id=shop.SESSION))
