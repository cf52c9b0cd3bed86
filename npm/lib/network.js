// Fetches files with npm's proxy, certificate and retry settings.

const { execSync } = require("node:child_process");
const { createWriteStream, readFileSync } = require("node:fs");
const { homedir } = require("node:os");
const { pipeline } = require("node:stream/promises");
const { setTimeout: sleep } = require("node:timers/promises");

// By its file, since Bun answers the bare name with a stub of its own.
const { EnvHttpProxyAgent, interceptors, request } = /** @type {typeof import("undici")} */ (require("undici/index.js"));

const { messageOf, say } = require("./environment.js");

const FIRST_RETRY_MS = 250;
const DEFAULT_SILENCE_MS = 30_000;

/** A failure that asking again would not mend. */
class Refusal extends Error {}

/**
 * The environment in which npm runs a script, which is where it puts its settings. For a run that npm did not start,
 * it is asked for one: `npm config` would leave out a proxy that has a password.
 * @returns {NodeJS.ProcessEnv}
 */
function scriptEnvironment() {
  if (process.env.npm_config_user_agent?.startsWith("npm/")) return process.env;
  try {
    const printed = execSync("npm exec --offline --no-update-notifier", {
      // Away from the open repository, whose .npmrc has no say.
      cwd: homedir(),
      env: { ...process.env, npm_config_call: 'node --print "JSON.stringify(process.env)"' },
      stdio: ["ignore", "pipe", "ignore"],
      encoding: "utf8",
      timeout: 10_000,
      windowsHide: true,
    });
    return JSON.parse(printed);
  } catch {
    // Without npm, only the variables that are already set apply.
    return process.env;
  }
}

/**
 * Looks up npm's settings by their `.npmrc` names. One that is false is empty.
 * @returns {(name: string) => string | undefined}
 */
function npmSettings() {
  const env = scriptEnvironment();
  return (name) => {
    const variable = `npm_config_${name.replaceAll("-", "_")}`;
    return env[variable] ?? env[variable.toUpperCase()];
  };
}

class Client {
  #agent;
  #retries;

  constructor() {
    const setting = npmSettings();
    const caFile = setting("cafile");
    const tls = {
      ca: caFile ? readFileSync(caFile, "utf8") : setting("ca") || undefined,
      rejectUnauthorized: !["", "false"].includes(setting("strict-ssl") ?? "true"),
    };
    const proxy = setting("https-proxy") || setting("proxy") || undefined;
    const silence = Math.min(Number(setting("fetch-timeout")) || Infinity, DEFAULT_SILENCE_MS);
    this.#retries = Number(setting("fetch-retries") ?? 2) || 0;
    this.#agent = new EnvHttpProxyAgent({
      httpProxy: proxy,
      httpsProxy: proxy,
      noProxy: setting("noproxy") || undefined,
      // Many proxies tunnel only to port 443, so plain HTTP is forwarded instead.
      proxyTunnel: false,
      connect: tls,
      requestTls: tls,
      proxyTls: tls,
      headersTimeout: silence,
      bodyTimeout: silence,
    }).compose(interceptors.redirect({ maxRedirections: 5 }));
  }

  /**
   * Writes the body at `url` to the file `path`, starting over after a failure that may pass.
   * @param {URL} url
   * @param {string} path
   * @param {number} maxBytes
   */
  async save(url, path, maxBytes) {
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.#saveOnce(url, path, maxBytes);
      } catch (cause) {
        const message = `could not download ${shown(url)}: ${messageOf(cause)}`;
        if (cause instanceof Refusal || attempt >= this.#retries) throw new Error(message, { cause });
        say(`${message}; trying again`);
        await sleep(FIRST_RETRY_MS * 2 ** attempt);
      }
    }
  }

  /**
   * @param {URL} url
   * @param {string} path
   * @param {number} maxBytes
   */
  async #saveOnce(url, path, maxBytes) {
    const login = Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString("base64");
    const { statusCode, body } = await request(shown(url), {
      dispatcher: this.#agent,
      headers: { "user-agent": "girder-mcp", ...(url.username && { authorization: `Basic ${login}` }) },
    });
    if (statusCode !== 200) {
      await body.dump();
      const mayPass = statusCode >= 500 || statusCode === 408 || statusCode === 429;
      throw new (mayPass ? Error : Refusal)(`the server answered HTTP ${statusCode}`);
    }
    await pipeline(bounded(body, maxBytes), createWriteStream(path));
  }

  close() {
    return this.#agent.destroy();
  }
}

/**
 * @param {AsyncIterable<Buffer>} body
 * @param {number} maxBytes
 */
async function* bounded(body, maxBytes) {
  let bytes = 0;
  try {
    for await (const chunk of body) {
      bytes += chunk.length;
      if (bytes > maxBytes) break;
      yield chunk;
    }
  } catch (cause) {
    throw new Error(`the connection was cut after ${bytes} bytes (${messageOf(cause)})`, { cause });
  }
  if (bytes > maxBytes) throw new Refusal(`it is over the limit of ${maxBytes} bytes`);
}

/**
 * An address without its password.
 * @param {URL} url
 */
function shown(url) {
  return url.origin + url.pathname;
}

module.exports = { Client, shown };
