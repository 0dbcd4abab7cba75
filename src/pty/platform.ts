import { host } from "../../ffi/host.ts";
import { darwinPlatform } from "./darwin/platform.ts";
import { linuxPlatform } from "./linux/platform.ts";
import type { Platform } from "./platform_types.ts";

/** This system's implementation. */
export const platform: Platform = host.system === "darwin" ? darwinPlatform : linuxPlatform;
