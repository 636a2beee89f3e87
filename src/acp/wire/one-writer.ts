import type { AgentConnector } from "@agentclientprotocol/sdk/experimental/v2/unstable";

/**
 * The SDK takes a writer for each message, and releases it. For the first release, Node creates a whole V8 context,
 * which takes milliseconds. An app has its stream to itself, so it can keep one writer.
 */
export function withOneWriter(app: AgentConnector): AgentConnector {
  return {
    connect(stream, options) {
      const writer = Object.assign(stream.writable.getWriter(), { releaseLock() {} });
      stream.writable.getWriter = () => writer;
      return app.connect(stream, options);
    },
  };
}
