import process from "node:process";
import { localHost } from "../../../mod.ts";
import { checkToken } from "../../http/guard.ts";
import { createApi } from "../../http/mod.ts";
import { getViewerUrl } from "../../http/urls.ts";
import { viewer } from "../../viewer/mod.ts";
import { CommandError, printNotice } from "../command_error.ts";
import { formatJson, print } from "../io/print.ts";
import { onTerminationSignal } from "../io/signals.ts";
import { listenQuietly } from "./viewer_ports.ts";

interface ServeFlags {
  port: number;
  host: string;
  allowHost?: string[];
  allowOrigin?: string[];
  maxSessions?: number;
  json?: boolean;
}

/** `livepty serve`. A token that the user chose is never printed. */
export async function serveApi(options: ServeFlags): Promise<number> {
  const { port, host, allowHost = [], allowOrigin, maxSessions } = options;
  const { LIVEPTY_TOKEN: userToken, LIVEPTY_READ_TOKEN: readToken } = process.env;
  if (userToken) checkToken("LIVEPTY_TOKEN", userToken);
  if (readToken) checkToken("LIVEPTY_READ_TOKEN", readToken);
  const generatedToken = userToken ? undefined : crypto.randomUUID();
  const api = createApi({
    token: userToken || generatedToken!,
    readToken: readToken || undefined,
    host: localHost,
    viewer,
    allowedHosts: [host, ...allowHost],
    allowedOrigins: allowOrigin,
    maxSessions,
  });
  const stopped = Promise.withResolvers<string>();
  using _signals = onTerminationSignal(stopped.resolve);
  await using listener = await listenQuietly(api, { port, hostname: host }).catch((error) => {
    const cause = error.code === "EADDRINUSE" ? "it is in use. Choose another with --port." : error;
    throw new CommandError(`Cannot listen on ${host} port ${port}: ${cause.message ?? cause}`);
  });
  try {
    const { url } = listener;
    const viewerUrl = getViewerUrl(url, generatedToken);
    if (options.json) await print(formatJson({ url, token: generatedToken, viewer: viewerUrl }));
    else {await print(
        `Listening on ${url}\n${
          generatedToken ? `Token: ${generatedToken}\n` : ""
        }Viewer: ${viewerUrl}\n`,
      );}
    if (!/^http:\/\/(127\.|localhost:|\[::1\])/.test(url)) {
      printNotice(
        "Traffic is not encrypted: use a TLS proxy. Clients' host names need --allow-host.",
      );
    }
    await stopped.promise;
  } finally {
    await api.close();
  }
  return 0;
}
