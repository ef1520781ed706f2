// The official client, steered by lines of JSON. Arguments: the SDK's folder, "asks" or "mute", the server's command.
const [sdk, manner, command, ...args] = process.argv.slice(2);
const { Client } = require(`${sdk}/dist/cjs/client/index.js`);
const { StdioClientTransport } = require(`${sdk}/dist/cjs/client/stdio.js`);
const { ElicitRequestSchema } = require(`${sdk}/dist/cjs/types.js`);
const say = (message) => console.log(JSON.stringify(message));

async function main() {
  const client = new Client({ name: "ts client", version: "1" }, { capabilities: manner === "asks" ? { elicitation: {} } : {} });
  let answer, calling;
  if (manner === "asks") {
    client.setRequestHandler(ElicitRequestSchema, (request) => {
      say(request.params);
      return new Promise((resolve) => (answer = resolve));
    });
  }
  await client.connect(new StdioClientTransport({ command, args, env: process.env }));
  say(await client.listTools());
  for await (const line of require("readline").createInterface({ input: process.stdin })) {
    const order = JSON.parse(line);
    if (order.action) {
      answer(order);
    } else if (order.cancel) {
      calling.abort();
    } else {
      calling = new AbortController();
      client.callTool(order, undefined, { signal: calling.signal, timeout: 600000 }).then(say, (error) => say({ error: error.message }));
    }
  }
  await client.close();
}
main();
