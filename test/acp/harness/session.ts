/** One session, with the differences between v1 and v2 evened out. */
export class TestSession {
  constructor(
    readonly agent,
    readonly id,
    readonly cwd,
    readonly response,
  ) {
    this.options = response.configOptions;
  }

  get view() {
    return this.agent.viewOf(this.id);
  }

  request(method, params = {}) {
    return this.agent.request(method, { sessionId: this.id, ...params });
  }

  refusal(method, params = {}) {
    return this.agent.refusal(method, { sessionId: this.id, ...params });
  }

  /** Resolves when the prompt's work has ended, with `stopReason` and, for `error`, that error. It never rejects. */
  async prompt(content, params = {}) {
    const prompt = typeof content === "string" ? [{ type: "text", text: content }] : content;
    const { agent, view } = this;
    const start = view.updates.length;
    try {
      const response = await this.request("session/prompt", { prompt, ...params });
      if (agent.version === 1) return response;
      let position = start;
      let isEchoed = false;
      const idleAfterEcho = () => {
        for (; position < view.updates.length; position++) {
          const update = view.updates[position];
          isEchoed ||= update.messageId === response.messageId;
          if (isEchoed && update.stopReason) return update;
        }
      };
      return { ...(await agent.until(idleAfterEcho)), ...response };
    } catch ({ code, message, data }) {
      return { stopReason: code === -32800 ? "cancelled" : "error", error: { code, message, data }, refused: true };
    }
  }

  cancel() {
    this.agent.write({ method: "session/cancel", params: { sessionId: this.id } });
  }

  close() {
    return this.request("session/close");
  }

  optionParams(configId, value) {
    const type = typeof value === "boolean" ? "boolean" : this.agent.version === 2 ? "id" : undefined;
    return { configId, type, value };
  }

  async set(configId, value) {
    this.options = (await this.request("session/set_config_option", this.optionParams(configId, value))).configOptions;
  }

  option(wanted) {
    return this.options.find(({ id, configId }) => (id ?? configId) === wanted);
  }

  get values() {
    return Object.fromEntries(this.options.map(({ id, configId, currentValue }) => [id ?? configId, currentValue]));
  }

  until(condition) {
    return this.agent.until(() => condition(this.view));
  }
}
