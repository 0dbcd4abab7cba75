/** The name of the shell session. livepty starts it at the first `exec`. */
export const SHELL = "shell";

/** One round trip of a model. */
export interface Call {
  request: string;
  reply: string;
  /** How many calls of the tool it held. A shell can chain several. */
  commands: number;
  milliseconds: number;
}

export type Input = { submit: string } | { text: string } | { keys: string[] } | { secret: string };

/**
 * How a step ends, for a tool that cannot tell by itself. A real agent has to guess this pattern;
 * here it is given, and is never on the screen before the step.
 */
export interface Until {
  pattern: string;
  /** The program draws a screen, so its raw output is of no use. */
  isScreen?: boolean;
  /** It takes an Enter right after the text for a line break. */
  needsPause?: boolean;
  /** It takes keys before it has finished starting, so livepty needs the pattern too. */
  isEarly?: boolean;
  /** Only a style shows the result, so a peer must print the escape sequences. */
  isStyled?: boolean;
}

/** What an agent does with a terminal tool. Each method returns what the model would read. */
export interface Driver extends AsyncDisposable {
  readonly calls: Call[];
  /** Starts a program, and waits until it wants input. */
  start(id: string, command: string[], until: Until): Promise<string>;
  /** Starts a watcher or a server, and waits for its first report. */
  watch(id: string, command: string[], until: Until): Promise<string>;
  /** Waits for a watcher's next report. */
  nextReport(id: string, until: Until): Promise<string>;
  /** Starts programs that will each ask something. */
  startAll(commands: Record<string, string[]>): Promise<void>;
  /** Waits until one of them asks. */
  firstToAsk(ids: string[], until: Until): Promise<{ id: string; reply: string }>;
  /** Starts the session {@link SHELL}. */
  shell(): Promise<void>;
  /** Runs a command line until it ends, with its exit code, or `until` it wants input. */
  exec(line: string, until?: Until): Promise<string>;
  /** Makes `exec` work in the shell that the last command reached. */
  adopt(): Promise<void>;
  /** Stops a session, starts another with the same name, and waits for its first report. */
  restart(id: string, command: string[], until: Until): Promise<string>;
  send(id: string, inputs: Input[], until: Until): Promise<string>;
}

/** Sets a tool up in a directory. What that costs once, such as starting a daemon, is not counted. */
export type OpenDriver = (cwd: string, env: Record<string, string>) => Promise<Driver>;

/** Makes a round trip, and records it. */
export async function record(
  calls: Call[],
  { request, commands }: Pick<Call, "request" | "commands">,
  perform: () => Promise<string>,
): Promise<string> {
  const start = performance.now();
  const reply = await perform();
  calls.push({ request, commands, reply, milliseconds: performance.now() - start });
  return reply;
}
