import shop
from strands import Agent, tool
from strands.models.openai import OpenAIModel

agent = Agent(
    OpenAIModel(model_id=shop.MODEL),
    name="refunds",
    system_prompt=shop.INSTRUCTIONS,
    tools=list(map(tool, shop.TOOLS)),
    trace_attributes={"user.id": shop.USER, "session.id": shop.SESSION},
)
agent(shop.QUESTION)
