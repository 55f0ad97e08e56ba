import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { LegacyOpenTelemetry } from "@ai-sdk/otel";
import { JsonTraceSerializer } from "@opentelemetry/otlp-transformer";
import { BatchSpanProcessor, NodeTracerProvider } from "@opentelemetry/sdk-trace-node";
import { generateText, registerTelemetry, stepCountIs, tool } from "ai";
import { z } from "zod";

const toFile = {
  export(spans, done) {
    appendFileSync(process.argv[2], `${Buffer.from(JsonTraceSerializer.serializeRequest(spans))}\n`);
    done({ code: 0 });
  },
  async shutdown() {},
};
const provider = new NodeTracerProvider({ spanProcessors: [new BatchSpanProcessor(toFile)] });
provider.register();
registerTelemetry(new LegacyOpenTelemetry());

const services = spawn("python", [new URL("shop.py", import.meta.url).pathname]);
const shop = JSON.parse(await once(services.stdout, "data"));
const shopTool = (shape, execute) => tool({ inputSchema: z.object(shape), execute });
await generateText({
  model: createOpenAICompatible({ name: "openai", baseURL: shop.url })(shop.model),
  system: shop.system,
  prompt: shop.prompt,
  stopWhen: stepCountIs(5),
  runtimeContext: { userId: shop.user },
  telemetry: { functionId: "refunds", includeRuntimeContext: { userId: true } },
  tools: {
    get_order: shopTool({ order: z.string() }, async ({ order }) => ({ id: order, item: "kettle", cents: 4990 })),
    issue_refund: shopTool({ order: z.string(), cents: z.number() }, async () => ({ refund: "re_60417" })),
    send_email: shopTool({ to: z.string(), text: z.string() }, async ({ to }) => {
      throw new Error(`the mailbox of ${to} is full`);
    }),
  },
});
await provider.shutdown();
services.stdin.end();
