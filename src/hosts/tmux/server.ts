import { existsSync } from "node:fs";
import { join } from "node:path";
import { OrcrError } from "../../contract/errors.js";
import { installationKey, remembered } from "../../os/cache/remembered.js";
import { versionIn } from "../../os/json/printed.js";
import { minimalEnvironment, ROLE_VARIABLE } from "../../os/processes/programs.js";
import type { Output } from "../../os/run.js";
import type { DriverOptions } from "../shared/driver.js";
import { runHost } from "../shared/program.js";
import { OLDEST } from "../shared/versions.js";
import { type Command, sequence } from "./script.js";
import { socketOf } from "./socket.js";

const NO_SERVER = /^(no server running|error connecting to .*\(No such file|server exited|lost server)/m;
const START_TRIES = 5;
/** Such as `tmux 3.3a` or `tmux next-3.6`. */
const VERSION_LINE = /tmux ((?:[a-z]+-)?\d\S*)/;

/**
 * orcr's own tmux server. Commands reach it on a client's stdin, where they have no size limit. The client that
 * finds no server forks one, under tmux's own lock; the server detaches itself, and exits with its last pane.
 */
export class TmuxServer {
  /** The flags that reach this server, even from inside another tmux, and read no config file. */
  readonly flags: string[];
  private readonly socket: string;

  constructor(private readonly options: DriverOptions) {
    const { path, flags } = socketOf(options);
    this.socket = path;
    this.flags = ["-u", "-f", "/dev/null", ...flags];
  }

  /** What the commands print, or null when there is no server. */
  async run(commands: Command[]): Promise<string | null> {
    if (!existsSync(this.socket)) return null;
    return this.output(await this.client([...this.flags, "source-file", "-"], sequence(commands)));
  }

  /** Tries again when it meets a server that is exiting because its last pane has just closed. */
  async startAndRun(commands: Command[]): Promise<string> {
    for (let tries = 1; ; tries++) {
      const outcome = await this.client([...this.flags, "start-server", ";", "source-file", "-"], sequence(commands));
      const printed = this.output(outcome);
      if (printed !== null) return printed;
      if (tries === START_TRIES) throw this.refusal(outcome);
    }
  }

  version(refresh: boolean): Promise<string | null> {
    const { stateDir, program, env } = this.options;
    const [file, key] = [join(stateDir, "tmux-version.json"), installationKey(program, env)];
    return remembered({ file, key, lasts: (answer) => typeof answer === "string", refresh }, async () =>
      versionIn((await this.client(["-V"])).stdout, VERSION_LINE),
    );
  }

  private client(args: string[], input?: string): Promise<Output> {
    return runHost(this.options, args, { ...minimalEnvironment(this.options.env), [ROLE_VARIABLE]: "tmux" }, input);
  }

  private output(outcome: Output): string | null {
    if (NO_SERVER.test(outcome.stderr)) return null;
    // tmux exits 0 on some failures, such as a socket that it can't create.
    if (!outcome.ok || outcome.stderr) throw this.refusal(outcome);
    return outcome.stdout;
  }

  private refusal({ stderr }: Output): OrcrError {
    return new OrcrError("host_unavailable", `tmux failed: ${stderr.trim()}`, {
      hint: `orcr needs tmux ${OLDEST.tmux} or later: see \`tmux -V\`, or use \`--host headless\`.`,
    });
  }
}
