/**
 * The tools of the MCP server as plain objects, for any agent framework.
 *
 * @module
 */
export type { BeforeInput, InputRequest } from "../base/before_input.ts";
export {
  createTools,
  type ExecuteOptions,
  type Tool,
  type Toolset,
  type ToolsOptions,
} from "./create_tools.ts";
