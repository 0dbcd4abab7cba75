import type { OutputOf } from "../../service/operations.ts";
import { formatBrief } from "../../service/reply_text.ts";
import { ServiceError } from "../../service/service_error.ts";
import type { UpdateFlags } from "../arguments/options.ts";
import type { CommandContext } from "../context.ts";
import { formatJson } from "../io/print.ts";

/** Returns the request fields that all commands that print an update share. */
export function getUpdateFields({ timeout, quiet, maxChars, json }: UpdateFlags) {
  return { timeout, quiet, maxChars, brief: !json };
}

/** Returns the function that says how to read the lines that a reply omits. */
export function createReadHint(id: string): (from: number) => string {
  return (from) => `livepty read ${id} --from ${from}`;
}

/** Prints the reply of an operation or, if it fails, the update that shows why. */
export async function printUpdate<Reply extends OutputOf<"wait">>(
  id: string,
  pendingReply: Promise<Reply>,
  { json }: UpdateFlags,
  { print }: CommandContext,
): Promise<Reply> {
  const reply = await pendingReply.catch(async (error) => {
    const update = error instanceof ServiceError && error.details.reply;
    if (update && !json) await print(formatBrief(update, createReadHint(id)));
    throw error;
  });
  await print(json ? formatJson(reply) : formatBrief(reply, createReadHint(id)));
  return reply;
}
