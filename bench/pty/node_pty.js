import pty from "node-pty";
import { createContender } from "./node_pty_api.js";

export const { open, run, runToScreen } = createContender(pty);
