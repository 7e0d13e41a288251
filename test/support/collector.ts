import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { onTestFinished } from "vitest";

/** An OTLP/HTTP collector on loopback, which reads only JSON. A test may replace `respond`. */
export async function startCollector() {
  const server = createServer(async (incoming, response) => {
    const sent = await buffer(incoming).catch(() => null);
    if (!sent) return;
    const body = incoming.headers["content-encoding"] === "gzip" ? gunzipSync(sent) : sent;
    collector.requests.push({ url: incoming.url, headers: incoming.headers, body });
    collector.respond(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const collector = {
    url,
    env: { OTEL_EXPORTER_OTLP_ENDPOINT: url, OTEL_EXPORTER_OTLP_PROTOCOL: "http/json" },
    requests: [] as { url?: string; headers: IncomingHttpHeaders; body: Buffer }[],
    respond: (response: ServerResponse) => void response.end(),
    spans: () => collector.requests.flatMap(({ body }) => spansIn(JSON.parse(body.toString()))),
    /** The spans of turns, as `PATH: STATUS`. */
    turns: () =>
      collector
        .spans()
        .filter(({ attributes }) => attributes["orcr.turn.status"])
        .map(({ attributes }) => `${attributes["gen_ai.agent.name"]}: ${attributes["orcr.turn.status"]}`)
        .sort(),
  };
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return collector;
}

/** The spans of an OTLP request in JSON, with their own and their resource's attributes as plain objects. */
export function spansIn({ resourceSpans }) {
  const plain = ({ attributes }) =>
    Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));
  return resourceSpans.flatMap(({ resource, scopeSpans }) =>
    scopeSpans.flatMap(({ spans }) =>
      spans.map((span) => ({ ...span, attributes: plain(span), resource: plain(resource) })),
    ),
  );
}
