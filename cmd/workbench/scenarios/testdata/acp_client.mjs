// An editor on the official SDK: node acp_client.mjs SDK_FOLDER PROGRAM ARGUMENT...
// It sends two prompts, allows what is asked, and prints what it was told, one JSON value a line.
import { spawn } from "node:child_process";
import { Readable, Writable } from "node:stream";

const [folder, program, ...args] = process.argv.slice(2);
const { client, methods, ndJsonStream, PROTOCOL_VERSION } = await import(`${folder}/dist/v1/stable/acp.js`);
const agent = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
const print = (value) => console.log(JSON.stringify(value));

await client({ name: "editor" })
  .onNotification(methods.client.session.update, ({ params }) => print(params.update))
  .onRequest(methods.client.session.requestPermission, ({ params }) => {
    const { optionId } = params.options.find((option) => option.kind === "allow_once");
    return { outcome: { outcome: "selected", optionId } };
  })
  .connectWith(ndJsonStream(Writable.toWeb(agent.stdin), Readable.toWeb(agent.stdout)), async (peer) => {
    await peer.request(methods.agent.initialize, { protocolVersion: PROTOCOL_VERSION });
    const { sessionId } = await peer.request(methods.agent.session.new, { cwd: process.cwd(), mcpServers: [] });
    for (const text of [";n = 21", "double it"]) {
      print(await peer.request(methods.agent.session.prompt, { sessionId, prompt: [{ type: "text", text }] }));
    }
    print(await peer.request(methods.agent.session.list, {}));
  });
agent.stdin.end();
