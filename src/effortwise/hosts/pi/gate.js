// A pi extension for `effortwise run`. It holds each request and tool call until effortwise answers.
export default function (pi) {
  let ui;
  const ask = (title, detail = {}) => ui.input(title, JSON.stringify(detail));

  pi.on("agent_start", (_event, context) => {
    ui = context.ui;
    // pi shows no event the headers of a refused request, and they have the reset time.
    if (globalThis.fetch.reportsLimits) return;
    const plain = globalThis.fetch;
    globalThis.fetch = async (...request) => {
      const response = await plain(...request);
      if (response.status === 429) await ask("limit", Object.fromEntries(response.headers));
      return response;
    };
    globalThis.fetch.reportsLimits = true;
  });
  pi.on("before_provider_request", async () => void (await ask("request")));
  pi.on("cache_warming_decision", () => ({ action: "stop" }));
  pi.on("tool_call", async ({ toolName, input }) => {
    const answer = await ask("tool", { name: toolName, input });
    return answer === "yes" ? undefined : { block: true, reason: answer };
  });
}
