import pty from "../../src/node_pty/mod.ts";
import { createContender } from "./node_pty_api.js";

export const { open, run, runToScreen } = createContender(pty);
