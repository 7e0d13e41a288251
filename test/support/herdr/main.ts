// A stand-in for herdr: its CLI and socket, over real processes in real terminals. See docs/hosts.md.
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { apiSchema } from "./api.js";
import { attachSession, controlTerminal } from "./clients.js";
import { installIntegration, integrationStatus, reportSession } from "./integrations.js";
import { configDir, readSwitches, type Session, sessionAt, VERSION } from "./places.js";
import { serve } from "./server.js";
import { attach } from "./terminals.js";
import { ask, isRunning } from "./wire.js";

async function main(args: string[]) {
  const flag = args.indexOf("--session");
  const session = chooseSession(flag === -1 ? undefined : args.splice(flag, 2)[1]);
  const [noun, verb, name] = args;
  const env = process.env;
  const command = [noun, verb].join(" ").trim();
  if (readSwitches(env).hang?.includes(command)) return sleep(2 ** 30);
  switch (command) {
    case "--version":
      return console.log(`herdr ${VERSION}`);
    case "server":
      return serve(session);
    case "session list":
      return console.log(JSON.stringify({ sessions: await listSessions() }));
    case "session stop":
      return stop(sessionAt(env, name));
    case "session delete":
      if (await isRunning(sessionAt(env, name).socket)) throw new Error(`session ${name} is running`);
      return rmSync(join(configDir(env), "sessions", name), { recursive: true, force: true });
    case "session attach":
      return attachSession(sessionAt(env, name));
    case "integration install":
      return console.log(installIntegration(name));
    case "integration status":
      return console.log(integrationStatus());
    case "integration report":
      return reportSession(name);
    case "api schema":
      return console.log(JSON.stringify(apiSchema(readSwitches(env))));
    case "terminal attach":
      if (!(await isRunning(session.socket))) throw new Error(`session ${session.name} is not running`);
      return attach(session, name, args.includes("--takeover"));
    case "terminal session":
      return controlTerminal(session, args.slice(2));
    default:
      throw new Error(`the stand-in has no command "${args.join(" ")}"`);
  }
}

/** Without the flag, the pane that the caller sits in decides. */
function chooseSession(name: string | undefined): Session {
  const { HERDR_SOCKET_PATH: socket, HERDR_SESSION: inherited = "default" } = process.env;
  if (name === undefined && socket) return { ...sessionAt(process.env, inherited), socket };
  return sessionAt(process.env, name ?? inherited);
}

function listSessions() {
  const parent = join(configDir(process.env), "sessions");
  return Promise.all(
    ["default", ...(existsSync(parent) ? readdirSync(parent) : [])].map(async (name) => {
      const { socket, dir } = sessionAt(process.env, name);
      const running = await isRunning(socket);
      return { name, default: name === "default", running, socket_path: socket, session_dir: dir };
    }),
  );
}

async function stop({ socket }: Session) {
  await ask(socket, "server.stop");
  while (await isRunning(socket)) await sleep(20);
}

main(process.argv.slice(2)).catch((error) => {
  console.error(`error: ${error.message}`);
  process.exit(1);
});
