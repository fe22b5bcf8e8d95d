// The official TypeScript client. It is driven as client.py is.
import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { Client, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";

const [address, clientMetadataUrl] = process.argv.slice(2);
const listener = createServer((request, response) => response.end("You can close this tab."));
await once(listener.listen(0, "127.0.0.1"), "listening");
const redirectUrl = `http://127.0.0.1:${listener.address().port}/cimd/callback`;

const authProvider = {
  redirectUrl,
  clientMetadataUrl,
  clientMetadata: { client_name: "TypeScript client", redirect_uris: [redirectUrl] },
  redirectToAuthorization: (url) => console.log(url.href),
  invalidateCredentials: () => authProvider.saveTokens(undefined),
};
for (const name of ["clientInformation", "tokens", "codeVerifier", "discoveryState"]) {
  let kept;
  authProvider[name] = () => kept;
  authProvider[`save${name[0].toUpperCase()}${name.slice(1)}`] = (value) => (kept = value);
}

const transport = () => new StreamableHTTPClientTransport(new URL(address), { authProvider });
const client = new Client({ name: "drill", version: "1" });
const first = transport();
const callback = once(listener, "request");
await client.connect(first).catch((error) => {
  if (!(error instanceof UnauthorizedError)) throw error;
});
const [request] = await callback;
await first.finishAuth(new URL(request.url, redirectUrl).searchParams);
await client.connect(transport());

for await (const q of createInterface(process.stdin)) {
  const result = await client.callTool({ name: "recall", arguments: { q } });
  console.log(JSON.stringify([client.getInstructions(), result.content[0].text]));
}
process.exit();
