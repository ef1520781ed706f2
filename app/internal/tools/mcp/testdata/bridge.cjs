// Serves a stdio MCP server over streamable HTTP and SSE, with the reference SDK's transports.
// Usage: node bridge.cjs SERVER.js [ARGUMENTS]; it prints its port.
const { createServer } = require("node:http");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { SSEServerTransport } = require("@modelcontextprotocol/sdk/server/sse.js");
const { StreamableHTTPServerTransport } = require("@modelcontextprotocol/sdk/server/streamableHttp.js");

let front;
async function join(transport) {
  const back = new StdioClientTransport({ command: process.execPath, args: process.argv.slice(2), stderr: "ignore" });
  front = transport;
  front.onmessage = (message) => back.send(message);
  back.onmessage = (message) => front.send(message).catch(() => {});
  await back.start();
  await front.start();
}

const server = createServer(async (request, response) => {
  if (request.url === "/sse") return join(new SSEServerTransport("/message", response));
  if (request.url.startsWith("/message")) return front.handlePostMessage(request, response);
  if (!front) await join(new StreamableHTTPServerTransport({ sessionIdGenerator: () => "only" }));
  return front.handleRequest(request, response);
}).listen(0, "127.0.0.1", () => console.log(server.address().port));
