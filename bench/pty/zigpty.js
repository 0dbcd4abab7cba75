import * as pty from "zigpty";
import { createContender } from "./node_pty_api.js";

export const { open, run, runToScreen } = createContender(pty);
